package dev.thaw.cli.internal.output;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.row.ChangeKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints the JSON description of a table as text for a person. */
public record DescriptionText(Output out) {
  /** Prints the table's definition, and then its health. */
  public void print(JsonNode table) {
    fact("Table", table.path("table").asText());
    fact("Location", table.path("location").asText());
    fact("Format version", table.path("format_version").asText());
    fact("Snapshot", table.path("snapshot_id").asText(""));
    Stream<String> key = table.path("primary_key").valueStream().map(JsonNode::asText);
    fact("Primary key", key.collect(Collectors.joining(", ")));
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
    out.line("");
    health(table);
  }

  /** Prints the table's health alone. */
  public void printStatus(JsonNode table) {
    fact("Table", table.path("table").asText());
    health(table);
  }

  private void health(JsonNode table) {
    fact("Last commit", table.hasNonNull("committed_at") ? lastCommit(table) : "");
    fact("Time travel", timeTravel(table.path("time_travel")));
    files(table.path("health"));
    consumers(table.path("consumers"));
    out.flush();
  }

  private static String lastCommit(JsonNode table) {
    return "%s ago: %s at %s"
        .formatted(
            Text.duration(Duration.ofSeconds(table.path("seconds_since_commit").asLong())),
            table.path("operation").asText(),
            table.path("committed_at").asText());
  }

  private static String timeTravel(JsonNode reach) {
    String oldest = reach.path("oldest").asText("");
    String complete = reach.path("complete_since").asText("");
    List<String> parts = new ArrayList<>();
    if (!complete.isEmpty()) {
      parts.add("any time since " + complete);
    }
    if (!oldest.equals(complete)) {
      parts.add("some times since " + oldest);
    }
    return String.join(", and ", parts);
  }

  private void files(JsonNode health) {
    JsonNode data = health.path("data");
    fact("Data", totals(data, "row"));
    long mergeable = data.path("mergeable_files").asLong();
    long small = data.path("small_files").asLong();
    String advice =
        mergeable == 0
            ? ", too few in any partition to merge"
            : "; rewrite_data_files would merge " + mergeable;
    fact("Small files", small == 0 ? "" : Text.count(small, "file") + advice);
    fact("Position deletes", totals(health.path("position_deletes"), "row"));
    fact("Equality deletes", totals(health.path("equality_deletes"), "key"));
    String snapshots = count(health, "snapshots", "snapshot");
    if (health.hasNonNull("metadata_file_bytes")) {
      snapshots += " in " + bytes(health, "metadata_file_bytes");
    }
    String manifests = count(health, "manifests", "manifest");
    fact("Metadata", snapshots + ", " + manifests + " in " + bytes(health, "manifest_bytes"));
  }

  private static String totals(JsonNode totals, String unit) {
    String files = count(totals, "files", "file") + ", " + bytes(totals, "bytes");
    return totals.path("files").asLong() == 0 ? "" : count(totals, "rows", unit) + " in " + files;
  }

  private static String count(JsonNode object, String field, String noun) {
    return Text.count(object.path(field).asLong(), noun);
  }

  private static String bytes(JsonNode object, String field) {
    return Text.bytes(object.path(field).asLong());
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
    Duration time = Duration.ofSeconds(consumer.path("lag_seconds").asLong());
    return snapshots == 0 ? "none" : Text.count(snapshots, "snapshot") + ", " + Text.duration(time);
  }

  private void fact(String label, String value) {
    out.line(
        out.screen().styled(Screen.Style.BOLD, String.format(Locale.ROOT, "%-16s", label))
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
