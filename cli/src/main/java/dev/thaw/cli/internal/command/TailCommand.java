package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.output.TableRows;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.stream.ChangeFollower;
import dev.thaw.table.Table;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "tail",
    description = "Print a table's rows, then follow its changes until Ctrl-C.",
    footer = {
      "  thaw tail shop.orders",
      "  thaw tail shop.orders --from main --format json   only what changes from now on"
    })
final class TailCommand extends TableCommand {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

  @Option(
      names = "--from",
      paramLabel = "REF",
      description =
          "Print only the changes after " + REF_HELP + " A branch is followed instead of main.")
  @Nullable String from;

  @Mixin ChangeOptions options = new ChangeOptions();

  @Override
  void run(Table table) throws InterruptedException {
    ChangeFollower.Start after = from == null ? null : resolveRef(table, from);
    try (ChangeFollower changes =
        new ChangeFollower(TableAccess.handle(table), after, options.columns, options.key)) {
      TableRows printer = printer(changes.columns(), true);
      while (true) {
        boolean hasRead = changes.readStep(printer::print);
        printer.flush();
        if (!hasRead) {
          if (isMetadataFile()) {
            return;
          }
          Thread.sleep(POLL_INTERVAL.toMillis());
        }
      }
    }
  }
}
