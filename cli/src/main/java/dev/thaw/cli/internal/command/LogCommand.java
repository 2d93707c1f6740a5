package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.output.TableRows;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.ListType;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import dev.thaw.table.Snapshot;
import dev.thaw.table.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
    name = "log",
    description = "List a table's snapshots, newest first.",
    footer = {"  thaw log shop.orders", "  thaw log /backup/orders --moved --format json"})
final class LogCommand extends TableCommand {
  private static final StructType COLUMNS =
      Schema.builder()
          .required("snapshot_id", Types.LONG)
          .required("committed_at", Types.TIMESTAMPTZ)
          .required("operation", Types.STRING)
          .optional("added_rows", Types.LONG)
          .optional("removed_rows", Types.LONG)
          .optional("added_deletes", Types.LONG)
          .optional("added_files", Types.LONG)
          .optional("removed_files", Types.LONG)
          .optional("parent_id", Types.LONG)
          .required("refs", new ListType(Field.required("element", Types.STRING)))
          .build()
          .struct();

  @Override
  void run(Table table) {
    List<Snapshot> snapshots = new ArrayList<>(table.snapshots());
    Collections.reverse(snapshots);
    TableRows printer = printer(COLUMNS, false);
    for (Snapshot snapshot : snapshots) {
      printer.print(
          Row.of(
              snapshot.id(),
              snapshot.timestamp(),
              snapshot.operation(),
              sum(snapshot, "added-records"),
              sum(snapshot, "deleted-records"),
              sum(snapshot, "added-position-deletes", "added-equality-deletes"),
              sum(snapshot, "added-data-files", "added-delete-files"),
              sum(snapshot, "deleted-data-files", "removed-delete-files"),
              snapshot.parentId(),
              snapshot.refs()));
    }
    printer.flush();
  }

  /** Writers omit a count of zero. Returns null if the summary has no counts at all. */
  private static @Nullable Long sum(Snapshot snapshot, String... counts) {
    Map<String, String> summary = snapshot.summary();
    List<String> values =
        Arrays.stream(counts).map(count -> summary.getOrDefault(count, "0")).toList();
    boolean counted =
        summary.keySet().stream().anyMatch(key -> key.matches("(added|deleted|removed|total)-.*"));
    return counted && values.stream().allMatch(value -> value.matches("\\d{1,18}"))
        ? (Long) values.stream().mapToLong(Long::parseLong).sum()
        : null;
  }
}
