package dev.thaw.internal.write.flush;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.operation.ingest.Flush;
import dev.thaw.internal.operation.ingest.SinkCommit;
import dev.thaw.internal.operation.ingest.SinkState;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.internal.write.files.WrittenFilesCodec;
import dev.thaw.row.Change;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A sink's writers and committer, which a test drives step by step. */
final class TestSink implements AutoCloseable {
  private final Table table;
  private final Workspace workspace;
  private final List<ChangeWriter> writers = new ArrayList<>();
  private final Deque<Flush> pending = new ArrayDeque<>();
  private CommitContext committer;
  private WritePlan plan;
  private SinkState state;
  private int restoredFlushes;

  TestSink(Table table, int parallelism, Workspace workspace) {
    this.table = table;
    this.workspace = workspace;
    TableHandle handle = TableAccess.handle(table);
    this.state =
        SinkState.fresh(
            UUID.randomUUID().toString(),
            handle.metadata().uuid(),
            History.MAIN,
            handle.nowMillis());
    restart(parallelism);
  }

  /** Keeps only what a checkpoint holds. */
  void restart(int parallelism) {
    close();
    TableHandle handle = TableAccess.handle(table);
    plan = WritePlan.of(handle, handle.refresh(), Map.of());
    committer = new CommitContext(handle, Map.of(), workspace);
    restoredFlushes = pending.size();
    for (double i = 0; i < parallelism; i++) {
      TableView view =
          TableView.ofSinkWriter(
              () -> {
                handle.refresh();
                return handle;
              },
              CommitTarget.MAIN,
              workspace,
              0,
              i / parallelism,
              (i + 1) / parallelism);
      writers.add(new ChangeWriter(handle.storage(), plan, workspace, view));
    }
  }

  WrittenFiles flush(Change... changes) {
    return flush(List.of(changes));
  }

  WrittenFiles flush(List<Change> changes) {
    WriterAssigner assigner = new WriterAssigner(plan.schema(), plan.spec());
    for (Change change : changes) {
      int writer =
          assigner.assign(
              Row.of(Arrays.stream(assigner.positions()).mapToObj(change.row()::get).toArray()),
              (key, batch) -> JavaValues.appendRow(assigner.columns(), batch, key),
              writers.size());
      writers
          .get(writer)
          .write(
              change.kind(),
              change.row(),
              (row, batch) -> JavaValues.appendRow(plan.schema().struct(), batch, row));
    }
    WrittenFiles files =
        stored(WrittenFiles.join(writers.stream().map(ChangeWriter::flush).toList()));
    String previousRun = state.lastRun();
    state = state.afterFlush("run", TableAccess.handle(table).nowMillis());
    pending.add(new Flush(state, previousRun, state.flushes(), false, null, files));
    return files;
  }

  private static WrittenFiles stored(WrittenFiles files) {
    try {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      WrittenFilesCodec.write(files, new DataOutputStream(bytes));
      return WrittenFilesCodec.read(
          WrittenFilesCodec.VERSION,
          new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Commits the oldest pending flush, and shows that a replay of it does nothing. */
  StoredSnapshot commit() {
    StoredSnapshot snapshot = SinkCommit.commit(committer, pending.element(), restoredFlushes > 0);
    restoredFlushes = Math.max(0, restoredFlushes - 1);
    assertThat(SinkCommit.commit(committer, pending.remove(), true)).isNull();
    return snapshot;
  }

  StoredSnapshot write(Change... changes) {
    flush(changes);
    return commit();
  }

  @Override
  public void close() {
    writers.forEach(ChangeWriter::close);
    writers.clear();
    if (committer != null) {
      committer.close();
    }
  }
}
