package dev.thaw.cli.internal.describe;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.cli.internal.output.Format;
import dev.thaw.cli.internal.output.JsonValues;
import dev.thaw.cli.internal.output.Output;
import dev.thaw.cli.internal.output.Printer;
import dev.thaw.cli.internal.output.Screen;
import dev.thaw.cli.internal.output.Text;
import dev.thaw.row.ChangeKind;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Prints the JSON description of a table as text for a person. */
public record DescriptionText(Output out) {
  public void print(JsonNode table) {
    fact("Table", table.path("table").asText());
    fact("Location", table.path("location").asText());
    fact("Format version", table.path("format_version").asText());
    fact(
        "Snapshot",
        table.hasNonNull("snapshot_id")
            ? table.path("snapshot_id") + ", committed " + table.path("committed_at").asText()
            : "");
    fact(
        "Primary key",
        table
            .path("primary_key")
            .valueStream()
            .map(JsonNode::asText)
            .collect(Collectors.joining(", ")));
    fact("Partitioning", table.path("partitioning").asText());
    rows(
        table.path("columns"),
        List.of("column", "type", "null", "comment"),
        column ->
            List.of(
                column.path("name").asText(),
                column.path("type").asText(),
                column.path("required").asBoolean() ? "no" : "yes",
                column.path("comment").asText("")));
    health(table.path("health"));
    consumers(table.path("consumers"));
    out.flush();
  }

  private void health(JsonNode health) {
    JsonNode data = health.path("data");
    out.line("");
    fact("Data", tally(data, "row"));
    long mergeable = data.path("mergeable_files").asLong();
    long small = data.path("small_files").asLong();
    fact(
        "Small files",
        small == 0
            ? ""
            : Text.count(small, "file")
                + (mergeable == 0
                    ? ", too few in any partition to merge"
                    : "; rewrite_data_files would merge " + mergeable));
    fact("Position deletes", tally(health.path("position_deletes"), "row"));
    fact("Equality deletes", tally(health.path("equality_deletes"), "key"));
    fact(
        "Metadata",
        Text.count(health.path("snapshots").asLong(), "snapshot")
            + (health.hasNonNull("metadata_file_bytes")
                ? " in " + Text.bytes(health.path("metadata_file_bytes").asLong())
                : "")
            + ", "
            + Text.count(health.path("manifests").asLong(), "manifest")
            + " in "
            + Text.bytes(health.path("manifest_bytes").asLong()));
  }

  private static String tally(JsonNode tally, String unit) {
    long files = tally.path("files").asLong();
    return files == 0
        ? ""
        : Text.count(tally.path("rows").asLong(), unit)
            + " in "
            + Text.count(files, "file")
            + ", "
            + Text.bytes(tally.path("bytes").asLong());
  }

  private void consumers(JsonNode consumers) {
    if (consumers.isEmpty()) {
      fact("Consumers", "");
      return;
    }
    rows(
        consumers,
        List.of("consumer", "branch", "at snapshot", "last heartbeat", "lag"),
        consumer ->
            List.of(
                consumer.path("id").asText(),
                consumer.path("branch").asText(""),
                consumer.path("snapshot_id").asText(""),
                consumer.path("heartbeat").asText(""),
                lag(consumer)));
  }

  private static String lag(JsonNode consumer) {
    long snapshots = consumer.path("lag_snapshots").asLong();
    if (consumer.hasNonNull("problem")) {
      return consumer.path("problem").asText();
    }
    return snapshots == 0
        ? "none"
        : Text.count(snapshots, "snapshot")
            + ", "
            + Text.duration(Duration.ofSeconds(consumer.path("lag_seconds").asLong()));
  }

  private void fact(String label, String value) {
    out.line(
        out.screen().paint(Screen.Ink.BOLD, String.format(Locale.ROOT, "%-16s", label))
            + "  "
            + (value.isEmpty() ? "none" : Text.withoutControls(value)));
  }

  private void rows(JsonNode items, List<String> header, Function<JsonNode, List<String>> cells) {
    out.line("");
    Printer printer = Format.TABLE.printer(header, false, out);
    for (JsonNode item : items) {
      ObjectNode row = JsonValues.object();
      Iterator<String> names = header.iterator();
      cells.apply(item).forEach(cell -> row.put(names.next(), cell));
      printer.print(ChangeKind.INSERT, row);
    }
    printer.flush();
  }
}
