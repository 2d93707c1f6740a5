package dev.thaw.flink.source;

import static dev.thaw.testing.Warehouse.delete;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.filter.Filter;
import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.FaultyStorage;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.RecordedMetrics;
import dev.thaw.flink.testing.SharedCluster;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.Judge;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.flink.core.execution.JobClient;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.junit.jupiter.api.Test;

class ChangelogTest extends SourceTestBase {
  @Test
  void givesTheCurrentRowsAndThenEachCommitsChanges() {
    Table table = tables.keyed("t", "region");
    insert(table, Row.of(1L, "a", 1));
    insert(table, Row.of(1L, "b", 2));
    JobClient job = start(stream(table));

    insert(table, Row.of(1L, "c", 3));
    delete(table, 1);
    delete(table, 1);
    insert(table, Row.of(1L, "c", 3));

    out.awaitCount(job, 5);
    assertThat(out.texts())
        .containsExactly("+I[1, b, 2]", "-U[1, b, 2]", "+U[1, c, 3]", "-D[1, c, 3]", "+I[1, c, 3]");
  }

  @Test
  void startsWhereEachStrategySaysAndEndsByIdTagOrTime() {
    Table table = tables.keyless("t", "");
    List<Long> ids =
        LongStream.rangeClosed(1, 4).mapToObj(id -> insert(table, Row.of(id, null, null))).toList();
    Judge.load(table).manageSnapshots().createTag("second", ids.get(1)).commit();
    String secondTime = "" + table.snapshot(ids.get(1)).timestamp().toEpochMilli();
    Function<Map<String, String>, List<Object>> upToLast =
        options -> ids(stream(table).options(options).option("end-tag", "main"));

    assertThat(upToLast.apply(Map.of())).containsExactly(1L, 2L, 3L, 4L);
    assertThat(upToLast.apply(Map.of("starting-strategy", "INCREMENTAL_FROM_LATEST_SNAPSHOT")))
        .containsExactly(4L);
    assertThat(
            upToLast.apply(
                Map.of("starting-strategy", "INCREMENTAL_FROM_LATEST_SNAPSHOT_EXCLUSIVE")))
        .isEmpty();
    assertThat(
            upToLast.apply(
                Map.of(
                    "starting-strategy",
                    "INCREMENTAL_FROM_SNAPSHOT_ID",
                    "start-snapshot-id",
                    "" + ids.get(1))))
        .containsExactly(2L, 3L, 4L);
    assertThat(
            upToLast.apply(
                Map.of(
                    "starting-strategy",
                    "INCREMENTAL_FROM_SNAPSHOT_TIMESTAMP",
                    "start-snapshot-timestamp",
                    secondTime)))
        .containsExactly(2L, 3L, 4L);
    assertThat(
            upToLast.apply(
                Map.of("starting-strategy", "table_scan_then_incremental", "start-tag", "second")))
        .containsExactly(1L, 2L, 3L, 4L);
    assertThat(upToLast.apply(Map.of("start-snapshot-id", "" + ids.get(1))))
        .containsExactly(3L, 4L);
    assertThat(upToLast.apply(Map.of("start-tag", "second"))).containsExactly(3L, 4L);
    assertThat(ids(stream(table).option("end-snapshot-id", "" + ids.get(2))))
        .containsExactly(1L, 2L, 3L);
    assertThat(
            ids(
                stream(table)
                    .option("start-snapshot-timestamp", "0")
                    .option("end-snapshot-timestamp", secondTime)))
        .containsExactly(1L, 2L);
    assertThatThrownBy(
            () ->
                ids(
                    stream(table)
                        .option("start-snapshot-id", "" + ids.get(2))
                        .option("end-tag", "second")))
        .hasMessageContaining("after its end");
  }

  @Test
  void beginsWithTheWholeOfTheOldestRetainedSnapshot() {
    Table table = tables.keyed("t", "");
    long first = insert(table, Row.of(1L, "a", 1));
    insert(table, Row.of(1L, "b", 2));
    insert(table, Row.of(1L, "c", 3));
    Judge.load(table).expireSnapshots().expireSnapshotId(first).commit();

    assertThat(read(fromEarliest(table)))
        .containsExactly("+I[1, b, 2]", "-U[1, b, 2]", "+U[1, c, 3]");
    assertThat(failureOf(manual(), stream(table).option("start-snapshot-id", "" + first)))
        .contains("Table db.t: Snapshot " + first + " does not exist");
  }

  @Test
  void leavesOutBeforeImagesInUpsertModeAndKeepsDeletesWhole() {
    Table table = tables.keyed("t", "");
    insert(table, Row.of(1L, "a", 1));
    insert(table, Row.of(1L, "b", 2));
    delete(table, 1);

    assertThat(read(fromEarliest(table).option("changelog-mode", "upsert")))
        .containsExactly("+I[1, a, 1]", "+U[1, b, 2]", "-D[1, b, 2]");
  }

  @Test
  void showsARollbackAsTheChangesThatUndo() {
    Table table = tables.keyed("t", "");
    long first = insert(table, Row.of(1L, "a", 1));
    insert(table, Row.of(1L, "b", 2));
    Judge.load(table).manageSnapshots().rollbackTo(first).commit();
    delete(table, 1);

    assertThat(read(fromEarliest(table)))
        .containsExactly(
            "+I[1, a, 1]",
            "-U[1, a, 1]",
            "+U[1, b, 2]",
            "-U[1, b, 2]",
            "+U[1, a, 1]",
            "-D[1, a, 1]");
  }

  @Test
  void followsABranch() {
    Table table = tables.keyed("t", "");
    insert(table, Row.of(1L, "a", 1));
    Judge.load(table).manageSnapshots().createBranch("side").commit();
    JobClient job = start(stream(table).option("branch", "side"));

    insert(table, Row.of(1L, "main", 2));
    try (TableWriter writer = table.newWriter("side")) {
      writer.insert(Row.of(1L, "side", 3)).commit();
    }

    out.awaitCount(job, 3);
    assertThat(out.texts()).containsExactly("+I[1, a, 1]", "-U[1, a, 1]", "+U[1, side, 3]");
  }

  @Test
  void deliversTheDeletesOfATableWithoutAKey() {
    Table table = tables.keyless("t", "");
    insert(table, Row.of(1L, "a", 1), Row.of(1L, "a", 1));
    deleteWhere(table, Filter.equal("id", 1L));

    assertThat(read(fromEarliest(table)))
        .containsExactly("+I[1, a, 1]", "+I[1, a, 1]", "-D[1, a, 1]", "-D[1, a, 1]");
  }

  @Test
  void pairsRowsByAKeyThatTheReaderDeclares() {
    Table table = tables.keyless("t", "");
    long first = insert(table, Row.of(1L, "a", 1));
    insert(table, Row.of(1L, "b", 2));
    deleteWhere(table, Filter.equal("region", "a"));
    Judge.load(table).manageSnapshots().createTag("first", first).commit();
    Judge.load(table).expireSnapshots().expireSnapshotId(table.snapshots().get(1).id()).commit();

    assertThat(
            read(
                stream(table)
                    .option("key-columns", "id")
                    .option("start-tag", "first")
                    .option("end-tag", "main")))
        .containsExactly("-U[1, a, 1]", "+U[1, b, 2]");
  }

  @Test
  void passesOverACompactionOfAnAppendOnlyTableAndFailsOnADelete() throws IOException {
    Table table = tables.keyless("t", "");
    insert(table, rows(0, 20, 1));
    JobClient job = start(Jobs.restarting(manual()), stream(table).option("append-only", "true"));
    org.apache.iceberg.Table other = Judge.load(table);
    DataFile old = other.currentSnapshot().addedDataFiles(other.io()).iterator().next();
    Path copy =
        Files.copy(
            Path.of(old.location()), Path.of(old.location()).resolveSibling("compacted.parquet"));
    other
        .newOverwrite()
        .deleteFile(old)
        .addFile(DataFiles.builder(other.spec()).copy(old).withPath(copy.toString()).build())
        .commit();
    insert(table, rows(20, 30, 1));
    out.awaitRowsOf(job, table);

    long deleting = deleteWhere(table, Filter.equal("id", 3L)).orElseThrow().id();

    assertThat(Await.failure(job))
        .contains("Table db.t: It is read as append-only, but snapshot " + deleting);
    assertThat(out.changes()).hasSize(30).allMatch(change -> change.kind() == ChangeKind.INSERT);
  }

  @Test
  void followsRenamedAndAddedColumnsAndStopsAtADroppedOne() {
    Table table = tables.keyed("t", "");
    insert(table, Row.of(1L, "a", 1));
    JobClient job = start(SharedCluster.configuration(), stream(table));
    Judge.load(table)
        .updateSchema()
        .renameColumn("region", "area")
        .addColumn("extra", org.apache.iceberg.types.Types.LongType.get())
        .commit();
    insert(table, Row.of(1L, "b", 2, 9L));
    out.awaitCount(job, 3);

    Judge.load(table).updateSchema().deleteColumn("amount").commit();
    Judge.load(table)
        .updateSchema()
        .addColumn("amount", org.apache.iceberg.types.Types.IntegerType.get())
        .commit();
    insert(table, Row.of(1L, "c", 9L, 3));

    assertThat(Await.failure(job)).contains("Table db.t: Column 'amount' was dropped");
    assertThat(out.texts()).containsExactly("+I[1, a, 1]", "-U[1, a, 1]", "+U[1, b, 2]");
  }

  @Test
  void offersMetadataColumnsOnlyWhereNoRowIsRetracted() {
    Table table = tables.keyed("t", "");
    long first = insert(table, Row.of(1L, "a", 1));
    long second = insert(table, Row.of(1L, "b", 2));
    ThawSource source = fromEarliest(table).select("id", ThawSource.COMMIT_SNAPSHOT_ID);
    out =
        new Collected(
            Types.struct(Field.optional("id", Types.LONG), Field.optional("snapshot", Types.LONG)));

    assertThatThrownBy(() -> start(source))
        .hasMessageContainingAll("Table db.t: ", "metadata column");
    Await.success(start(source.option("changelog-mode", "upsert")));
    assertThat(out.texts()).containsExactly("+I[1, " + first + "]", "+U[1, " + second + "]");
  }

  @Test
  void reportsItsLag() {
    Table table = tables.keyless("t", "");
    LongStream.range(0, 3).forEach(id -> insert(table, Row.of(id, "a", 1)));
    AtomicBoolean held = new AtomicBoolean(true);
    FaultyStorage slow =
        new FaultyStorage()
            .failWhen(
                FaultyStorage.Point.READ_DATA,
                () -> {
                  while (held.get() && !Thread.currentThread().isInterrupted()) {
                    LockSupport.parkNanos(1_000_000);
                  }
                  return false;
                });
    JobClient job =
        start(
            ThawSource.forRowData(tables.loader(table).withStorage(slow))
                .streaming(true)
                .options(
                    Map.of(
                        "monitor-interval",
                        "20ms",
                        "starting-strategy",
                        "INCREMENTAL_FROM_EARLIEST_SNAPSHOT")));

    Await.until(
        job,
        "the lag shows",
        () ->
            RecordedMetrics.sum(job, "lagSnapshots") == 3
                && RecordedMetrics.sum(job, "lagSeconds") > 0);
    held.set(false);

    Await.until(job, "the lag is gone", () -> RecordedMetrics.sum(job, "lagSnapshots") == 0);
    assertThat(RecordedMetrics.values(job, "lagSeconds")).containsExactly(0L);
  }

  private ThawSource fromEarliest(Table table) {
    return stream(table)
        .option("starting-strategy", "INCREMENTAL_FROM_EARLIEST_SNAPSHOT")
        .option("end-tag", "main");
  }

  private List<Object> ids(ThawSource source) {
    read(source);
    return out.changes().stream()
        .map(change -> (Long) change.row().get(0))
        .sorted()
        .map(Object.class::cast)
        .toList();
  }
}
