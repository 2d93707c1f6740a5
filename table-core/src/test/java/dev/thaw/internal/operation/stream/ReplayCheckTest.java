package dev.thaw.internal.operation.stream;

import static dev.thaw.testing.Warehouse.insert;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A stream without a consumer is restored at a snapshot that is still retained. */
class ReplayCheckTest {
  private Table table;
  private StepPlanner planner = new StepPlanner(History.MAIN, null);
  private Set<String> gapsAtStart = Set.of();
  private long first;
  private Position checkpoint;

  @BeforeEach
  void createTable(@TempDir Path folder) {
    table = Warehouse.newTable(folder, Warehouse.KEYED, "");
    first = insert(table, Row.of(1L, "a"));
    checkpoint = planner.lastPositionOf(metadata().history(), metadata().history().snapshot(first));
  }

  @Test
  void goesOnWhileEveryStepCanBeRepeated() {
    insert(table, Row.of(2L, "b"));
    commitTo("trial");
    table.refs().rollBackTo(first);
    insert(table, Row.of(3L, "c"));

    assertThatCode(this::replay).doesNotThrowAnyException();
  }

  @Test
  void refusesToSkipAnExpiredSnapshot() {
    long read = insert(table, Row.of(2L, "b"));
    insert(table, Row.of(3L, "c"));
    expire(read);

    assertRefused();
  }

  @Test
  void refusesWhenAnExpiredSnapshotWasRolledBack() {
    long read = insert(table, Row.of(2L, "b"));
    table.refs().rollBackTo(first);
    expire(read);
    assertRefused();

    insert(table, Row.of(3L, "c"));
    assertRefused();
  }

  @Test
  void refusesWhenItsBranchHasDroppedACommit() {
    planner = new StepPlanner("trial", null);
    first = commitTo("trial");
    checkpoint = new Position(first, -1);
    commitTo("trial");
    insert(table, Row.of(3L, "c"));
    commitTo("trial");
    assertThatCode(this::replay).doesNotThrowAnyException();

    Judge.load(table).manageSnapshots().replaceBranch("trial", first).commit();

    assertRefused();
  }

  @Test
  void crossesAGapThatWasThereBeforeTheStreamStarted() {
    long unread = insert(table, Row.of(2L, "b"));
    long read = insert(table, Row.of(3L, "c"));
    insert(table, Row.of(4L, "d"));
    expire(unread);
    gapsAtStart = ReplayCheck.gapsAfter(metadata(), planner, new ReadStart(checkpoint, null));
    assertThatCode(this::replay).doesNotThrowAnyException();

    expire(read);

    assertRefused();
  }

  @Test
  void crossesAGapAmongSnapshotsFromAfterTheRestart() {
    ReplayCheck check = new ReplayCheck(planner, metadata(), gapsAtStart);
    long unread = insert(table, Row.of(2L, "b"));
    insert(table, Row.of(3L, "c"));
    expire(unread);

    assertThatCode(() -> replay(check)).doesNotThrowAnyException();
  }

  private void assertRefused() {
    assertThatThrownBy(this::replay).hasMessageContainingAll("snapshot " + first, "To resync");
  }

  private void replay() {
    replay(new ReplayCheck(planner, metadata(), gapsAtStart));
  }

  private void replay(ReplayCheck check) {
    TableMetadata metadata = metadata();
    Position at = checkpoint;
    for (Position next : planner.after(metadata, at, Integer.MAX_VALUE)) {
      check.check(metadata, at, next);
      at = next;
    }
    check.check(metadata, at, null);
  }

  private long commitTo(String branch) {
    try (TableWriter writer = table.newWriter(branch)) {
      return writer.insert(Row.of(9L, "z")).commit().orElseThrow().id();
    }
  }

  private void expire(long snapshotId) {
    Judge.load(table).expireSnapshots().expireSnapshotId(snapshotId).commit();
  }

  private TableMetadata metadata() {
    return TableAccess.handle(table).refresh();
  }
}
