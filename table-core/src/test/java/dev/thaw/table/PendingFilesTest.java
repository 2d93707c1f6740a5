package dev.thaw.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.operation.ingest.Flush;
import dev.thaw.internal.operation.ingest.SinkCommit;
import dev.thaw.internal.operation.ingest.SinkState;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.internal.write.flush.WriteCommit;
import dev.thaw.io.Storage;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Another engine's {@code remove_orphan_files} runs between a write and its commit. */
class PendingFilesTest {
  private static final Row A = Row.of(1L, "a");
  private static final Row B = Row.of(2L, "b");

  @TempDir Path folder;
  private Table table;
  private TableHandle handle;
  private List<Path> committed;

  @BeforeEach
  void create() {
    table = Warehouse.newTable(folder, Warehouse.KEYED, "");
    handle = TableAccess.handle(table);
    Warehouse.insert(table, A);
    Warehouse.insert(table, B);
    committed = Warehouse.files(folder);
  }

  @Test
  void aRunningSinkRefuses() throws IOException {
    long now = System.currentTimeMillis();
    SinkState state = SinkState.fresh("sink", handle.metadata().uuid(), "main", now);
    SinkState first = state.afterFlush("run", now);
    SinkCommit.commit(
        new CommitContext(handle), new Flush(first, "", 1, false, null, write()), false);
    committed = Warehouse.files(folder);
    Flush second = new Flush(first.afterFlush("run", now), "run", 2, false, null, write());

    assertRefusedWithoutItsFiles(() -> SinkCommit.commit(new CommitContext(handle), second, false));
  }

  @Test
  void aWriterRefuses() throws IOException {
    WriteCommit commit =
        new WriteCommit(new CommitContext(handle), CommitTarget.MAIN, write(), Map.of());

    assertRefusedWithoutItsFiles(() -> CommitLoop.commit(handle, commit));
  }

  @Test
  void aRewriteRefuses() throws IOException {
    assertRefusedWithoutItsFiles(Compactions.rewrite(table)::commit);
  }

  private WrittenFiles write() {
    try (ChangeWriter writer =
        new ChangeWriter(
            Storage.local(),
            WritePlan.of(handle, handle.metadata(), Map.of()),
            Workspace.standard())) {
      writer.write(
          ChangeKind.INSERT,
          A,
          (row, batch) -> JavaValues.appendRow(Warehouse.KEYED.struct(), batch, row));
      return writer.flush();
    }
  }

  private void assertRefusedWithoutItsFiles(ThrowingCallable commit) throws IOException {
    Path pending =
        Warehouse.files(folder).stream()
            .filter(file -> !committed.contains(file))
            .findFirst()
            .orElseThrow();
    Files.delete(pending);

    assertThatThrownBy(commit)
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining(pending.getFileName() + " is gone");
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(A, B);
  }
}
