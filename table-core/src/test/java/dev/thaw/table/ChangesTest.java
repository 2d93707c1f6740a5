package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.delete;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.operation.stream.ChangeStep;
import dev.thaw.internal.operation.stream.ChangeStepReader;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.Change;
import dev.thaw.row.CommittedChange;
import dev.thaw.row.Row;
import dev.thaw.testing.Diffs;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Replay;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The changes of each commit in a range. */
class ChangesTest {
  @TempDir Path folder;
  private Table table;
  private Instant now = Instant.now();
  private long first;
  private long second;
  private long third;

  @BeforeEach
  void commitThreeTimes() {
    table = newTable(folder, KEYED, "");
    // Near the real time, since Iceberg's library commits too.
    TableAccess.handle(table).useClock(() -> now);
    tick();
    first = insert(table, Row.of(1L, "a"));
    tick();
    second = insert(table, Row.of(1L, "b"), Row.of(2L, "b"));
    tick();
    third = delete(table, Row.of(2L, null));
  }

  private Instant tick() {
    now = now.plusSeconds(1);
    return now;
  }

  private Changes changes() {
    return table.inspect().changes();
  }

  private static List<String> read(Changes changes) {
    try (Stream<CommittedChange> all = changes.stream()) {
      return all.map(change -> change.ordinal() + " " + change.change()).toList();
    }
  }

  @Test
  void aRangeLeavesOutItsFirstSnapshotAndIncludesItsTimes() {
    List<String> ofSecond = List.of("0 -U[1, a]", "0 +U[1, b]", "0 +I[2, b]");
    Instant time = table.snapshot(second).timestamp();
    table.refs().newTag("t").at(first).create();

    assertThat(changes().stream().map(CommittedChange::snapshotId))
        .containsExactly(first, second, second, second, third);
    assertThat(read(changes().after(first).through(second))).isEqualTo(ofSecond);
    assertThat(read(changes().since(time).through(time))).isEqualTo(ofSecond);
    assertThat(read(changes().since(time.plusMillis(1)))).containsExactly("0 -D[2, b]");
    assertThat(read(changes().after("t").through("main").filter(Filter.equal("id", 2L))))
        .containsExactly("0 +I[2, b]", "1 -D[2, b]");
    assertThat(read(changes().after(third))).isEmpty();
    assertThat(read(changes().through(Instant.EPOCH))).isEmpty();
    assertThat(read(changes().after(first).net())).containsExactly("0 -U[1, a]", "0 +U[1, b]");
    assertThat(read(changes().after(third).through(first).net()))
        .containsExactly("0 -U[1, b]", "0 +U[1, a]");
    assertThat(read(newTable(folder, KEYED, "").inspect().changes())).isEmpty();
    assertThatThrownBy(() -> read(changes().after(third).through(first)))
        .hasMessageContaining("Swap the two");
    assertThatThrownBy(() -> read(changes().after(third).through(time)))
        .hasMessageContaining("Swap the two");
    assertThatThrownBy(() -> read(changes().since(time).through(time.minusMillis(1))))
        .hasMessageContaining("Swap the two");
  }

  @Test
  void aRollbackIsACommitAndARewriteOrABranchIsNone() {
    try (TableWriter writer = table.newWriter("side")) {
      writer.insert(Row.of(7L, "side")).commit();
    }
    Judge.load(table).rewriteManifests().clusterBy(file -> 0).commit();
    now = Instant.now().plusSeconds(10);
    table.refs().rollBackTo(second);
    Instant rolledBack = tick();
    tick();
    insert(table, Row.of(3L, "c"));
    table.refs().rollBackTo(second);

    assertThat(read(changes().after(first)))
        .endsWith("1 -D[2, b]", "2 +I[2, b]", "3 +I[3, c]", "4 -D[3, c]");
    assertThat(read(changes().after(first).through(rolledBack)))
        .endsWith("1 -D[2, b]", "2 +I[2, b]");
    assertThat(read(changes().after(second).branch("side")))
        .containsExactly("0 -D[2, b]", "1 +I[7, side]");
  }

  @Test
  void expiredCommitsAreMergedAndATimeAmongThemIsRefused() {
    Instant expired = table.snapshot(second).timestamp();
    table.refs().newTag("kept").at(first).create();
    Judge.load(table).expireSnapshots().expireSnapshotId(second).commit();

    assertThat(read(changes())).containsExactly("0 +I[1, a]", "1 -U[1, a]", "1 +U[1, b]");
    assertThat(read(changes().after("kept"))).containsExactly("0 -U[1, a]", "0 +U[1, b]");
    assertThatThrownBy(() -> read(changes().since(expired)))
        .hasMessageContainingAll("cannot be known", "oldest time available");
    assertThatThrownBy(() -> read(changes().through(expired)))
        .hasMessageContaining("oldest time available");
  }

  @Test
  void aRollbackToTheFirstSnapshotIsNotTakenForTheBeginningOfTime() {
    Instant expired = table.snapshot(third).timestamp();
    tick();
    table.refs().rollBackTo(first);
    Judge.load(table).expireSnapshots().expireSnapshotId(second).expireSnapshotId(third).commit();

    assertThatThrownBy(() -> read(changes().since(expired)))
        .hasMessageContaining("cannot be known");
    assertThatThrownBy(() -> read(changes().through(expired)))
        .hasMessageContaining("oldest time available");
    assertThat(read(changes().since(Instant.EPOCH))).containsExactly("0 +I[1, a]");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void sharesHoldEachChangeOnceWithinASmallBudget(boolean keyed) {
    Table large = newTable(folder, keyed ? KEYED : KEYLESS, "bucket(3, id)");
    long full =
        insert(large, LongStream.range(0, 3000).mapToObj(id -> Row.of(id, "v" + id % 3)).toList());
    deleteWhere(large, Filter.equal("v", "v0"));
    long last =
        insert(large, LongStream.range(2000, 4000).mapToObj(id -> Row.of(id, "v1")).toList());
    Query query = Diffs.everything(large, true);
    Replay replay = keyed ? Replay.byFirstColumn() : Replay.asMultiset();

    List<ChangeStep> steps = List.of(new ChangeStep(0, null, full), new ChangeStep(1, full, last));
    TableHandle handle = TableAccess.handle(large);
    ChangeStepReader reader =
        new ChangeStepReader(
            handle, handle.metadata(), steps, query, new Workspace(20_000, folder));

    for (ChangeStep step : steps) {
      for (int share = 0; share < 3; share++) {
        try (Cursor<ChangeBatch> batches = reader.read(step.ordinal(), share, 3)) {
          for (ChangeBatch batch = batches.next(); batch != null; batch = batches.next()) {
            for (int row = 0; row < batch.size(); row++) {
              replay.apply(
                  new Change(
                      batch.kinds()[row], JavaValues.row(query.columns(), batch.rows(), row)));
            }
          }
        }
      }
      assertThat(Replay.counts(replay.rows()))
          .isEqualTo(Replay.counts(Judge.rows(large, step.toId())));
    }
  }
}
