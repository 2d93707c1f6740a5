package dev.thaw.benchmarks.soak;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.operation.compact.auto.AutoCompactor;
import dev.thaw.internal.operation.compact.auto.SinkJob;
import dev.thaw.internal.operation.ingest.Flush;
import dev.thaw.internal.operation.ingest.SinkCommit;
import dev.thaw.internal.operation.ingest.SinkState;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.internal.write.flush.WriterAssigner;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Change;
import dev.thaw.row.Row;
import dev.thaw.table.Cleanup;
import dev.thaw.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What the subtasks of a sink job do, called in turn instead of by Flink. */
final class SimulatedSink implements AutoCloseable {
  private static final String RUN = "soak";

  private final TableHandle table;
  private final Cleanup cleanup;
  private final List<ChangeWriter> writers = new ArrayList<>();
  private final List<AutoCompactor> compactors = new ArrayList<>();
  private final WriterAssigner assigner =
      new WriterAssigner(Workload.SCHEMA, PartitionSpec.unpartitioned());
  private SinkState state;
  private long rowsWritten;
  private long rowsRewritten;

  /** {@code tables} opens the table anew, as each of a job's threads does. */
  SimulatedSink(Supplier<Table> tables, int parallelism) {
    Table committing = tables.get();
    table = TableAccess.handle(committing);
    cleanup = committing.cleanup();
    WritePlan plan = WritePlan.of(table, table.metadata(), Map.of());
    state = SinkState.fresh(RUN, plan.tableUuid(), History.MAIN, table.nowMillis());
    SinkJob job = new SinkJob(plan.tableUuid(), History.MAIN, Map.of(), 0);
    for (int subtask = 0; subtask < parallelism; subtask++) {
      writers.add(new ChangeWriter(table.storage(), plan, Workspace.standard()));
      compactors.add(
          new AutoCompactor(
              TableAccess.handle(tables.get()),
              job,
              subtask,
              parallelism,
              Workspace.standard(),
              outcome -> rowsRewritten += outcome.addedRows()));
    }
  }

  /** Writes one checkpoint's files. */
  Flush write(Stream<Change> changes) {
    ChangeWriter.RowSource<Row> source =
        (row, batch) -> JavaValues.appendRow(Workload.SCHEMA.struct(), batch, row);
    ChangeWriter.RowSource<Row> key =
        (row, batch) -> JavaValues.appendRow(assigner.columns(), batch, Row.of(row.get(0)));
    changes.forEach(
        change -> {
          int writer = assigner.assign(change.row(), key, writers.size());
          writers.get(writer).write(change.kind(), change.row(), source);
        });
    WrittenFiles files = WrittenFiles.join(writers.stream().map(ChangeWriter::flush).toList());
    rowsWritten +=
        files.files().stream()
            .filter(file -> file.content() == ContentFile.Content.DATA)
            .mapToLong(ContentFile::recordCount)
            .sum();
    String previousRun = state.lastRun();
    state = state.afterFlush(RUN, table.nowMillis());
    return new Flush(state, previousRun, state.flushes(), false, null, files);
  }

  StoredSnapshot commit(Flush flush) {
    return requireNonNull(SinkCommit.commit(new CommitContext(table), flush, false));
  }

  void maintain() {
    cleanup.applyRetention();
    compactors.forEach(AutoCompactor::poll);
  }

  /** Leaves the rows written so far out of {@link #rewritesPerRow}. */
  void forgetRowsWritten() {
    rowsWritten = 0;
  }

  /** The rows that compaction wrote for each that the writers did. */
  double rewritesPerRow() {
    return (double) rowsRewritten / rowsWritten;
  }

  @Override
  public void close() {
    writers.forEach(ChangeWriter::close);
  }
}
