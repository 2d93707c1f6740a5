package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.output.TableRows;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.operation.stream.LaneReader;
import dev.thaw.internal.operation.stream.ReadStart;
import dev.thaw.internal.operation.stream.StepPlanner;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.PinnedFileStore;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.table.Table;
import java.time.Duration;
import java.util.List;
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
          "Print only the changes after " + Ref.HELP + " A branch is followed instead of main.")
  @Nullable String from;

  @Mixin ChangeOptions options = new ChangeOptions();

  TailCommand(ThawCommand thaw) {
    super(thaw);
  }

  @Override
  void run(Table table) throws InterruptedException {
    Ref ref = from == null ? null : Ref.resolve(table, from);
    TableHandle handle = TableAccess.handle(table);
    TableMetadata metadata = handle.refresh();
    StepPlanner route =
        new StepPlanner(ref == null ? History.MAIN : ref.branchIn(metadata.history()), null);
    ReadStart start =
        ref == null
            ? ReadStart.withCurrentRows(metadata.history(), route)
            : ref.startAfter(metadata.history(), route);
    Query query = query(metadata.schema());
    LaneLayout.Kind kind = query.keyIds().isEmpty() ? LaneLayout.Kind.ROWS : LaneLayout.Kind.KEYED;
    Lane lane = start.lanes(LaneReader.layoutFor(metadata, route.branch(), kind, 1, query)).get(0);
    TableRows printer = printer(query.columns(), true);
    try (LaneReader reader =
        new LaneReader(handle, query, metadata.schema().keyIds(), Workspace.standard())) {
      while (true) {
        if (lane.target() != null) {
          reader.read(lane, (batch, snapshot) -> print(batch, query.columns(), printer));
          printer.flush();
          lane = lane.arrived();
        }
        List<Position> next = route.after(handle.refresh(), lane.position(), 1);
        if (!next.isEmpty()) {
          lane = lane.toward(next.get(0));
          continue;
        }
        printer.flush();
        if (PinnedFileStore.isMetadataFile(name)) {
          return;
        }
        Thread.sleep(POLL_INTERVAL.toMillis());
      }
    }
  }

  private Query query(Schema schema) {
    return new Query(
        options.columns.isEmpty() ? schema.struct() : Projections.named(schema, options.columns),
        Condition.bind(Filter.all(), schema),
        options.key.isEmpty() ? schema.keyIds() : Query.keyIdsOf(schema, options.key),
        true);
  }

  private static void print(ChangeBatch batch, StructType columns, TableRows printer) {
    for (int row = 0; row < batch.size(); row++) {
      printer.print(batch.kinds()[row], JavaValues.row(columns, batch.rows(), row));
    }
  }
}
