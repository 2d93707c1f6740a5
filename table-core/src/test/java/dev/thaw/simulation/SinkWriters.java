package dev.thaw.simulation;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.internal.write.flush.TableView;
import dev.thaw.internal.write.flush.WriterAssigner;
import dev.thaw.row.Change;
import dev.thaw.row.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The writers of one run of a sink. As in Flink, each gets a range of the key groups. */
final class SinkWriters {
  private static final int KEY_GROUPS = 128;

  private final WritePlan plan;
  private final WriterAssigner assigner;
  private final List<ChangeWriter> writers = new ArrayList<>();

  SinkWriters(World world, Node node, WritePlan plan, int parallelism) {
    this.plan = plan;
    this.assigner = new WriterAssigner(plan.schema(), plan.spec());
    Workspace workspace = world.local().workspace();
    for (int i = 0; i < parallelism; i++) {
      // A count of no writers, so that none sleeps until its last flush is committed.
      TableView view =
          TableView.ofSinkWriter(
              () -> TableAccess.handle(node.open()),
              CommitTarget.MAIN,
              workspace,
              0,
              startOf(i, parallelism),
              startOf(i + 1, parallelism));
      writers.add(new ChangeWriter(new NodeStorage(world, node), plan, workspace, view));
    }
  }

  private static double startOf(int writer, int parallelism) {
    return Math.ceil((double) writer * KEY_GROUPS / parallelism) / KEY_GROUPS;
  }

  WrittenFiles flush(List<Change> changes) {
    for (Change change : changes) {
      writerOf(change.row())
          .write(
              change.kind(),
              change.row(),
              (row, batch) -> JavaValues.appendRow(plan.schema().struct(), batch, row));
    }
    return WrittenFiles.join(writers.stream().map(ChangeWriter::flush).toList());
  }

  private ChangeWriter writerOf(Row row) {
    if (!plan.schema().hasKey()) {
      return writers.get((int) ((long) row.get(0) % writers.size()));
    }
    int group =
        assigner.assign(
            Row.of(row.get(0)),
            (key, batch) -> JavaValues.appendRow(assigner.columns(), batch, key),
            KEY_GROUPS);
    return writers.get(group * writers.size() / KEY_GROUPS);
  }

  Set<String> ids() {
    return WrittenFiles.join(writers.stream().map(ChangeWriter::announcement).toList()).writers();
  }

  void close() {
    writers.forEach(ChangeWriter::close);
  }
}
