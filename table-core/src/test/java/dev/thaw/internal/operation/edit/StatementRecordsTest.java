package dev.thaw.internal.operation.edit;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.Judge;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A statement whose tasks run again commits once, whatever has become of its snapshot. */
class StatementRecordsTest {
  @TempDir Path folder;

  private static Statement planned(Table table, CommitTarget destination) {
    TableHandle handle = TableAccess.handle(table);
    TableMetadata metadata = handle.refresh();
    return new Statement(
        StatementKind.OVERWRITE,
        UUID.randomUUID(),
        metadata.lastSequenceNumber(),
        WritePlan.of(handle, metadata, Map.of()),
        destination,
        List.of());
  }

  /** Writes the rows to new files and overwrites the table with them, as the job's tasks do. */
  private static void run(Table table, Statement statement, Row... rows) {
    TableHandle handle = TableAccess.handle(table);
    try (ChangeWriter writer =
        new ChangeWriter(handle.storage(), statement.plan(), Workspace.standard())) {
      for (Row row : rows) {
        writer.write(
            ChangeKind.INSERT,
            row,
            (value, batch) -> JavaValues.appendRow(KEYED.struct(), batch, value));
      }
      // After a failover of the JobManager, every task takes itself for a first run.
      new StatementCommit(
              handle,
              statement,
              new OverwriteScope.Passing(Condition.always()),
              PreparedEdits.ofUpserts(writer.flush()),
              Workspace.standard())
          .commitFromTask(true);
    }
  }

  private static void expireHistory(Table table) {
    Judge.load(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anOverwriteThatRunsAgainAfterExpiryKeepsLaterRows(boolean hasRows) {
    Table table = newTable(folder, KEYED, "");
    insert(table, Row.of(1L, "old"));
    Statement statement = planned(table, CommitTarget.MAIN);
    Row[] fresh = hasRows ? new Row[] {Row.of(2L, "new")} : new Row[0];
    run(table, statement, fresh);
    insert(table, Row.of(2L, "later"), Row.of(3L, "later"));
    Compactions.rewrite(table).commit();
    expireHistory(table);

    run(table, statement, fresh);
    assertThat(rows(table)).containsExactlyInAnyOrder(Row.of(2L, "later"), Row.of(3L, "later"));
    assertThat(table.snapshots()).hasSize(1);
  }

  @Test
  void aStagedStatementThatRunsAgainAfterItWasPublishedSucceeds() {
    Table table = newTable(folder, KEYED, "");
    Statement statement = planned(table, new CommitTarget("main", "w"));
    run(table, statement, Row.of(1L, "new"));
    table.refs().publish("w");
    insert(table, Row.of(1L, "later"));
    expireHistory(table);

    run(table, statement, Row.of(1L, "new"));
    assertThat(rows(table)).containsExactly(Row.of(1L, "later"));
    assertThat(table.snapshots()).hasSize(1);
  }

  @Test
  void aStatementWhoseRecordMayBeEvictedIsNotAppliedAgain() {
    Table table = newTable(folder, KEYED, "");

    Statement early = planned(table, CommitTarget.MAIN);
    Statement slow = planned(table, CommitTarget.MAIN);
    run(table, early, Row.of(1L, "early"));
    insert(table, Row.of(1L, "later"));
    long tomorrow = TableAccess.handle(table).nowMillis() + StatementRecords.KEEP.toMillis() + 1;
    CommitLoop.commit(
        TableAccess.handle(table),
        base -> withRecords(base, early, StatementRecords.MIN_RECORDS, tomorrow));
    assertThat(early.isRecordedIn(TableAccess.handle(table).refresh())).isFalse();
    // While every snapshot is there, they show that the slow one has not committed.
    assertThat(StatementRecords.mayBeForgotten(TableAccess.handle(table).refresh(), slow))
        .isFalse();
    expireHistory(table);

    assertThatThrownBy(() -> run(table, early, Row.of(1L, "early")))
        .hasMessageContaining("no longer records");
    assertThat(rows(table)).containsExactly(Row.of(1L, "later"));
    run(table, planned(table, CommitTarget.MAIN), Row.of(1L, "next"));
    assertThat(rows(table)).containsExactly(Row.of(1L, "next"));
  }

  @Test
  void recordsAreBoundedHoweverYoungTheyAre() {
    Table table = newTable(folder, KEYED, "");
    Statement statement = planned(table, CommitTarget.MAIN);
    TableMetadata full =
        withRecords(
            TableAccess.handle(table).metadata(), statement, StatementRecords.MAX_RECORDS + 5, 0);
    assertThat(countIn(full)).isEqualTo(StatementRecords.MAX_RECORDS);
    assertThat(countIn(StatementRecords.add(full, statement, StatementRecords.KEEP.toMillis() + 1)))
        .isEqualTo(StatementRecords.MIN_RECORDS);
  }

  private static TableMetadata withRecords(
      TableMetadata base, Statement like, int count, long millis) {
    TableMetadata metadata = base;
    for (int i = 0; i < count; i++) {
      metadata = StatementRecords.add(metadata, like.inRun("job " + i), millis);
    }
    return metadata;
  }

  private static long countIn(TableMetadata metadata) {
    return metadata.properties().values().keySet().stream()
        .filter(key -> key.startsWith(StatementRecords.PREFIX))
        .count();
  }
}
