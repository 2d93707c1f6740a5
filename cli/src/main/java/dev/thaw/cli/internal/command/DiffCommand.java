package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.output.TableRows;
import dev.thaw.row.Change;
import dev.thaw.table.Diff;
import dev.thaw.table.Table;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "diff",
    description = "Print the net changes between any two snapshots.",
    footer = {
      "  thaw diff shop.orders january main",
      "  thaw diff shop.events 2024-01-15 2024-01-16 --key id --format debezium-json"
    })
final class DiffCommand extends TableCommand {
  @Parameters(index = "1", paramLabel = "FROM", description = "The old state: " + REF_HELP)
  String from = "";

  @Parameters(index = "2", paramLabel = "TO", description = "The new state, likewise.")
  String to = "";

  @Mixin ChangeOptions options = new ChangeOptions();

  @Override
  void run(Table table) {
    Diff diff =
        table.newDiff(resolveRef(table, from).snapshotId(), resolveRef(table, to).snapshotId());
    if (!options.key.isEmpty()) {
      diff = diff.key(options.key.toArray(String[]::new));
    }
    if (!options.columns.isEmpty()) {
      diff = diff.select(options.columns.toArray(String[]::new));
    }
    TableRows printer = printer(diff.columns(), true);
    try (Stream<Change> changes = diff.changes()) {
      changes.forEachOrdered(change -> printer.print(change.kind(), change.row()));
    }
    printer.flush();
  }
}
