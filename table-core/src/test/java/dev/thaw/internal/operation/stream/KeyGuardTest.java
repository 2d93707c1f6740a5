package dev.thaw.internal.operation.stream;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.diff.KeyCheck;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.read.diff.ReaderPartition;
import dev.thaw.internal.read.diff.RepeatedKey;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Other engines can leave two rows with one key. */
class KeyGuardTest {
  private static final List<Integer> KEY = List.of(1);
  private static final Query QUERY = new Query(KEYED.struct(), Condition.always(), KEY, true);
  private static final StepPlanner PLANNER = new StepPlanner(History.MAIN, null);

  @TempDir Path folder;

  private static Row[] rows(long from, long to) {
    return LongStream.range(from, to).mapToObj(id -> Row.of(id, "a")).toArray(Row[]::new);
  }

  private Workspace littleMemory() {
    return new Workspace(32 << 10, folder);
  }

  private @Nullable RepeatedKey find(
      Table table, @Nullable Long from, Query query, ReaderPartition share) {
    TableMetadata metadata = TableAccess.handle(table).refresh();
    History history = metadata.history();
    return new KeyCheck(TableAccess.handle(table), metadata, query, KEY, share, littleMemory())
        .find(from == null ? null : history.snapshot(from), history.current());
  }

  private @Nullable RepeatedKey find(Table table, @Nullable Long from) {
    return find(table, from, QUERY, ReaderPartition.whole());
  }

  /** A lane that has come as far as {@code from}, on its next step. */
  private static Lane laneAfter(Table table, long from, LaneLayout.Kind kind, long steps) {
    TableMetadata metadata = TableAccess.handle(table).refresh();
    Position position =
        PLANNER.lastPositionOf(metadata.history(), metadata.history().snapshot(from));
    LaneLayout layout = LaneReader.layoutFor(metadata, History.MAIN, kind, 1, QUERY);
    return Lane.at(layout, 0, position, steps).toward(PLANNER.after(metadata, position, 1).get(0));
  }

  private Lane checked(Table table, Lane lane) {
    return new KeyGuard(TableAccess.handle(table), PLANNER, QUERY, KEY, littleMemory())
        .checked(lane);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "v"})
  void findsAnAppendedKeyThatAnOlderFileHolds(String partitioning) {
    Table table = newTable(folder, KEYED, partitioning);
    long before = insert(table, rows(0, 5));
    long after = ForeignTable.of(table).append(Row.of(9L, "b"), Row.of(3L, "b"));

    assertThat(find(table, before)).isEqualTo(new RepeatedKey(after, "(id=3)"));
    assertThat(find(table, null)).isEqualTo(new RepeatedKey(after, "(id=3)"));
  }

  @Test
  void findsAKeyThatOneCommitAddsTwiceInJustOneShare() {
    Table table = newTable(folder, KEYLESS, "");
    List<Row> rows = new ArrayList<>(List.of(rows(0, 20_000)));
    rows.add(Row.of(77L, "a"));
    long only = insert(table, rows);

    assertThat(
            IntStream.range(0, 3)
                .mapToObj(
                    index -> find(table, null, QUERY, new ReaderPartition.ByHash(index, 3, KEY))))
        .containsExactlyInAnyOrder(new RepeatedKey(only, "(id=77)"), null, null);
  }

  @Test
  void countsOnlyTheRowsThatTheQueryReads() {
    Table table = newTable(folder, KEYED, "");
    insert(table, rows(0, 5));
    ForeignTable.of(table).append(Row.of(3L, "b"));
    Condition onlyOld = Condition.bind(Filter.equal("v", "a"), KEYED);

    assertThat(find(table, null, Query.scan(KEYED.struct(), onlyOld), ReaderPartition.whole()))
        .isNull();
  }

  @Test
  void readsNoFileForCommitsOfThawEvenAfterTheirHistoryHasExpired() {
    Table table = newTable(folder, KEYED, "");
    insert(table, rows(0, 5));
    insert(table, rows(3, 8));
    Warehouse.deleteWhere(table, Filter.equal("id", 1L));
    ForeignTable.of(table).iceberg().rewriteManifests().clusterBy(file -> 0).commit();
    insert(table, rows(3, 4));
    Judge.load(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
    WatchedStorage storage = new WatchedStorage();
    Table watched = Warehouse.reopen(table, storage);

    assertThat(find(watched, null)).isNull();
    long foreign = ForeignTable.of(table).append(Row.of(100L, "b"));
    insert(table, rows(0, 9));
    Warehouse.deleteWhere(table, Filter.equal("id", 2L));
    assertThat(find(watched, foreign)).isNull();
    assertThat(storage.takeOpenedRowFiles()).isEmpty();
  }

  @Test
  void aCommitOfThawDoesNotHideAnEarlierRepeatedKey() {
    Table table = newTable(folder, KEYED, "");
    ForeignTable.of(table).append(Row.of(1L, "a"), Row.of(1L, "b"));
    long last = insert(table, Row.of(2L, "a"));
    Judge.load(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();

    assertThat(find(table, null)).isEqualTo(new RepeatedKey(last, "(id=1)"));
  }

  @Test
  void opensOnlyTheOlderFilesWhoseBoundsHoldAnAddedKey() {
    Table table = newTable(folder, KEYED, "");
    ForeignTable foreign = ForeignTable.of(table);
    long before = 0;
    for (long first = 0; first < 100; first += 10) {
      before = foreign.append(rows(first, first + 5));
    }
    foreign.append(Row.of(-1L, "b"), Row.of(500L, "b"));
    WatchedStorage storage = new WatchedStorage();

    assertThat(find(Warehouse.reopen(table, storage), before)).isNull();
    assertThat(storage.takeOpenedRowFiles()).hasSize(1);
  }

  @Test
  void agreesWithIcebergOnRandomHistories() {
    Random random = new Random(5);
    Table table = newTable(folder, KEYED, "");
    ForeignTable foreign = ForeignTable.of(table);
    long unique = foreign.append(Row.of(-1L, "a"));
    int repeats = 0;
    for (int round = 0; round < 24; round++) {
      foreign.writing(round % 3 == 0 ? FileFormat.AVRO : FileFormat.PARQUET);
      List<Row> rows =
          random
              .longs(0, 400_000)
              .distinct()
              .limit(1 + random.nextInt(600))
              .sorted()
              .mapToObj(id -> Row.of(id, "a"))
              .toList();
      var delta = foreign.iceberg().newRowDelta();
      foreign.dataFiles(rows).forEach(delta::addRows);
      if (round % 4 == 3) {
        foreign
            .equalityDeletes(PartitionSpec.unpartitioned(), List.of("id"), false, rows)
            .forEach(delta::addDeletes);
      }
      long now = foreign.commit(delta);
      List<Row> all = Judge.rows(table);
      boolean repeated = all.stream().distinct().count() < all.size();

      assertThat(find(table, unique) != null).as("round %d", round).isEqualTo(repeated);
      if (repeated) {
        repeats++;
        foreign.iceberg().manageSnapshots().rollbackTo(unique).commit();
      } else {
        unique = now;
      }
    }
    assertThat(repeats).isBetween(4, 18);
  }

  @Test
  void findsRowsThatACompactionBroughtBackByDroppingTheirDeletes() {
    Table table = newTable(folder, KEYED, "");
    insert(table, Row.of(1L, "a"));
    long before = insert(table, Row.of(1L, "b"));
    ForeignTable foreign = ForeignTable.of(table);
    var rewrite = foreign.iceberg().newRewrite();
    foreign.tasks().forEach(task -> task.deletes().forEach(rewrite::deleteFile));
    long after = foreign.commit(rewrite);

    assertThat(find(table, before)).isEqualTo(new RepeatedKey(after, "(id=1)"));
  }

  @Test
  void aLaneFailsUntilTheKeyIsRepairedAndThenStepsPastTheRepair() {
    Table table = newTable(folder, KEYED, "");
    long start = insert(table, rows(1, 3));
    long broken = ForeignTable.of(table).append(Row.of(1L, "b"), Row.of(2L, "b"));
    Lane lane = laneAfter(table, start, LaneLayout.Kind.KEYED, 1);
    insert(table, Row.of(7L, "a"));

    assertThatThrownBy(() -> checked(table, lane))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("db.t0", "Snapshot " + broken, "(id=1)", "$rows");
    insert(table, Row.of(1L, "c"));
    assertThatThrownBy(() -> checked(table, lane)).hasMessageContaining("(id=2)");

    long repaired = insert(table, Row.of(2L, "a"));
    insert(table, Row.of(8L, "a"));
    insert(table, Row.of(9L, "a"));
    Lane past = checked(table, lane).arrived();
    assertThat(past.position().snapshotId()).isEqualTo(repaired);
    assertThat(past.steps()).isEqualTo(5);
    // Rows that are out were counted in the shorter step.
    assertThatThrownBy(() -> checked(table, lane.advancedTo(1, 0)))
        .hasMessageContaining("from its start");
  }

  @Test
  void aStreamCannotStartFromASnapshotWithARepeatedKey() {
    Table table = newTable(folder, KEYED, "");
    long broken = ForeignTable.of(table).append(Row.of(1L, "a"), Row.of(1L, "b"));
    Warehouse.deleteWhere(table, Filter.equal("v", "a"));

    assertThatThrownBy(() -> checked(table, laneAfter(table, broken, LaneLayout.Kind.KEYED, 0)))
        .hasMessageContainingAll("Snapshot " + broken, "start the stream after");
  }

  @Test
  void anAppendOnlyLaneNeverStepsPastARepair() {
    Table table = newTable(folder, KEYED, "");
    long start = insert(table, Row.of(1L, "a"));
    ForeignTable.of(table).append(Row.of(1L, "b"));
    Warehouse.deleteWhere(table, Filter.equal("v", "b"));

    assertThatThrownBy(() -> checked(table, laneAfter(table, start, LaneLayout.Kind.APPENDS, 1)))
        .hasMessageContaining("(id=1)");
  }

  @Test
  void aDiffGivesEveryRowOfARepeatedKeyAndEveryRetraction() {
    Table table = newTable(folder, KEYED, "");
    long first = insert(table, Row.of(1L, "a"));
    long second = ForeignTable.of(table).append(Row.of(1L, "a"), Row.of(1L, "b"));
    long third = insert(table, Row.of(1L, "c"));

    assertThat(Warehouse.changes(table, first, second)).containsExactly("+I[1, a]", "+I[1, b]");
    assertThat(Warehouse.changes(table, second, third))
        .containsExactly("-D[1, a]", "-D[1, a]", "-U[1, b]", "+U[1, c]");
  }

  @Test
  void publishingRefusesStagedRowsThatShareAKey() {
    Table table = newTable(folder, KEYED, "");
    insert(table, Row.of(1L, "a"));
    ForeignTable foreign = ForeignTable.of(table);
    DataFile file = foreign.dataFiles(List.of(Row.of(2L, "a"), Row.of(2L, "b"))).get(0);
    foreign.iceberg().newAppend().appendFile(file).set("wap.id", "w").stageOnly().commit();
    insert(table, Row.of(3L, "a"));

    assertThatThrownBy(() -> table.refs().publish("w")).hasMessageContaining("(id=2)");
    assertThat(Warehouse.rows(table)).hasSize(2);
  }
}
