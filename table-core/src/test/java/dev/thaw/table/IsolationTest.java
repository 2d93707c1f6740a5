package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.delete;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.CommitConflictException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.operation.edit.OverwriteScope;
import dev.thaw.internal.operation.edit.PreparedEdits;
import dev.thaw.internal.operation.edit.RowActions;
import dev.thaw.internal.operation.edit.RowEditor;
import dev.thaw.internal.operation.edit.Statement;
import dev.thaw.internal.operation.edit.StatementCommit;
import dev.thaw.internal.operation.edit.StatementKind;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of a statement when other commits land between its read and its commit. */
class IsolationTest {
  @TempDir Path folder;

  private Table table(Schema schema, String mode, String level) {
    Table table =
        newTable(
            folder,
            schema,
            "",
            "write.update.mode",
            mode,
            "write.update.isolation-level",
            level,
            "write.merge.isolation-level",
            level);
    insert(table, Row.of(1L, "a"), Row.of(2L, "b"), Row.of(3L, "c"));
    return table;
  }

  /** Sets the value "a" to "x", while something else commits. */
  private static void updateWhile(Table table, Runnable other) {
    table
        .edit()
        .update(
            Filter.equal("v", "a"),
            row -> {
              other.run();
              return Row.of(row.get(0), "x");
            });
  }

  private static void assertRows(Table table, Row... expected) {
    assertThat(rows(table)).containsExactlyInAnyOrder(expected);
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "copy-on-write,serializable",
    "copy-on-write,snapshot",
    "merge-on-read,serializable",
    "merge-on-read,snapshot"
  })
  void noUpdateIsLostAndNoRowComesBack(String mode, String level) {
    Table upserted = table(KEYED, mode, level);
    assertThatThrownBy(() -> updateWhile(upserted, () -> insert(upserted, Row.of(1L, "theirs"))))
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContainingAll(
            upserted.name(),
            "(id=1)",
            "snapshot " + upserted.currentSnapshot().orElseThrow().id() + " (overwrite)");
    assertRows(upserted, Row.of(1L, "theirs"), Row.of(2L, "b"), Row.of(3L, "c"));

    Table deleted = table(KEYLESS, mode, level);
    assertThatThrownBy(
            () -> updateWhile(deleted, () -> deleteWhere(deleted, Filter.equal("id", 1L))))
        .hasMessageContaining("(id=1, v=a)");
    assertRows(deleted, Row.of(2L, "b"), Row.of(3L, "c"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy-on-write", "merge-on-read"})
  void changesToOtherRowsOfTheSameFileAreKept(String mode) {
    Table table = table(KEYED, mode, "serializable");
    updateWhile(table, () -> insert(table, Row.of(2L, "theirs")));
    assertRows(table, Row.of(1L, "x"), Row.of(2L, "theirs"), Row.of(3L, "c"));

    Table positions = table(KEYLESS, mode, "serializable");
    updateWhile(positions, () -> deleteWhere(positions, Filter.equal("id", 3L)));
    assertRows(positions, Row.of(1L, "x"), Row.of(2L, "b"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy-on-write", "merge-on-read"})
  void aRowIsFollowedIntoTheFileThatItMovedTo(String mode) {
    Table table = table(KEYLESS, mode, "serializable");
    updateWhile(table, () -> table.edit().delete(Filter.equal("id", 3L)));
    assertRows(table, Row.of(1L, "x"), Row.of(2L, "b"));
  }

  @Test
  void aDuplicateThatWasDeletedIsNotFollowedToItsTwin() {
    Table table = newTable(folder, KEYLESS, "", "write.delete.isolation-level", "snapshot");
    insert(table, Row.of(1L, "a"), Row.of(1L, "a"));
    StatementCommit one = deletionOfSecondRow(table);
    StatementCommit other = deletionOfSecondRow(table);

    Compactions.rewrite(table).commit();
    one.commit();
    assertThatThrownBy(() -> other.commit()).isInstanceOf(CommitConflictException.class);
    assertRows(table, Row.of(1L, "a"));
  }

  /** As a DELETE that chooses by {@code _pos}, up to its commit. */
  private static StatementCommit deletionOfSecondRow(Table table) {
    TableHandle handle = TableAccess.handle(table);
    long read = table.currentSnapshot().orElseThrow().id();
    WritePlan plan = WritePlan.of(handle, handle.refresh(), Map.of());
    Statement statement =
        new Statement(
            StatementKind.DELETE, UUID.randomUUID(), 0, plan, CommitTarget.MAIN, List.of());
    RowActions actions =
        new RowActions(
            read,
            Types.struct(),
            List.of(new RowActions.Action(RowActions.Effect.DELETE, Map.of())));
    try (RowEditor editor = new RowEditor(handle, statement, actions, Workspace.standard())) {
      String file = Compactions.files(table, ContentFile.Content.DATA).get(0).location();
      editor.change(file, 1, 0, Batch.empty(Types.struct()), 0);
      return new StatementCommit(
          handle,
          statement,
          new OverwriteScope.Chosen(read),
          editor.finish(),
          Workspace.standard());
    }
  }

  @ParameterizedTest
  @CsvSource({"false,false", "true,false", "false,true"})
  void aCommitterThatRunsAgainAfterItsSnapshotExpiredAddsNothing(boolean tagged, boolean deletes) {
    Table table = newTable(folder, deletes ? KEYED : KEYLESS, "");
    insert(table, Row.of(1L, "a"));
    Supplier<StatementCommit> run =
        insertOf(table, deletes ? ChangeKind.DELETE : ChangeKind.INSERT);
    run.get().commitFromTask(true);
    long own = table.currentSnapshot().orElseThrow().id();
    // This snapshot keeps the statement's files on disk.
    long next = insert(table, Row.of(2L, "later"));
    Compactions.rewrite(table).commit();
    if (tagged) {
      table.refs().newTag("kept").at(next).create();
      table.cleanup().newExpiry().olderThan(Instant.now().plusSeconds(60)).retainLast(1).commit();
    } else {
      table.cleanup().newExpiry().snapshot(own).commit();
    }
    List<Row> rows = Warehouse.rows(table);

    run.get().commitFromTask(false);
    assertThat(table.snapshots()).extracting(Snapshot::id).contains(next).doesNotContain(own);
    assertThat(Warehouse.rows(table))
        .containsExactlyInAnyOrderElementsOf(rows)
        .contains(Row.of(2L, "later"));
  }

  /** Each run of the committer of a batch INSERT that changes key 2. */
  private static Supplier<StatementCommit> insertOf(Table table, ChangeKind kind) {
    TableHandle handle = TableAccess.handle(table);
    WritePlan plan = WritePlan.of(handle, handle.refresh(), Map.of());
    Statement statement =
        new Statement(
            StatementKind.INSERT, UUID.randomUUID(), 0, plan, CommitTarget.MAIN, List.of());
    try (ChangeWriter writer = new ChangeWriter(handle.storage(), plan, Workspace.standard())) {
      writer.write(
          kind,
          Row.of(2L, "b"),
          (row, batch) -> JavaValues.appendRow(plan.schema().struct(), batch, row));
      PreparedEdits edits = PreparedEdits.ofUpserts(writer.flush());
      return () ->
          new StatementCommit(
              handle, statement, new OverwriteScope.SameKeys(), edits, Workspace.standard());
    }
  }

  @Test
  void aNewMatchingRowConflictsOnlyWhenSerializable() {
    Table strict = table(KEYED, "merge-on-read", "serializable");
    assertThatThrownBy(() -> updateWhile(strict, () -> insert(strict, Row.of(4L, "a"))))
        .hasMessageContainingAll(
            "added a row", "(id=4)", "'write.update.isolation-level' to 'snapshot'");

    Table lax = table(KEYED, "merge-on-read", "snapshot");
    updateWhile(lax, () -> insert(lax, Row.of(4L, "a")));
    assertRows(lax, Row.of(1L, "x"), Row.of(2L, "b"), Row.of(3L, "c"), Row.of(4L, "a"));
  }

  @Test
  void twoInsertsOfOneKeyConflictAtAnyLevel() {
    Table table = table(KEYED, "merge-on-read", "snapshot");
    assertThatThrownBy(
            () ->
                table
                    .edit()
                    .merge(
                        List.of(Row.of(4L, "ours")),
                        List.of("id"),
                        (target, source) -> Optional.of(source),
                        source -> {
                          insert(table, Row.of(4L, "theirs"));
                          return Optional.of(source);
                        }))
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining("key (id=4)");
  }

  @Test
  void aRollbackUnderACopyBringsItsRowsBack() {
    Table table = table(KEYED, "copy-on-write", "serializable");
    long whole = table.currentSnapshot().orElseThrow().id();
    delete(table, Row.of(3L, null));
    updateWhile(table, () -> Judge.load(table).manageSnapshots().rollbackTo(whole).commit());
    assertRows(table, Row.of(1L, "x"), Row.of(2L, "b"), Row.of(3L, "c"));
  }

  @Test
  void anExpiredReadIsAConflict() {
    Table table = table(KEYED, "merge-on-read", "snapshot");
    assertThatThrownBy(
            () ->
                updateWhile(
                    table,
                    () -> {
                      insert(table, Row.of(4L, "d"));
                      Judge.load(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
                    }))
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining("expired while this UPDATE read it");
  }
}
