package dev.thaw.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.FaultyStorage;
import dev.thaw.flink.testing.FaultyStorage.Point;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.OrderTables;
import dev.thaw.flink.testing.RecordedMetrics;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.operation.stream.LaneReader;
import dev.thaw.internal.operation.stream.ReadStart;
import dev.thaw.internal.operation.stream.StepPlanner;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.row.Change;
import dev.thaw.row.Row;
import dev.thaw.table.Snapshot;
import dev.thaw.table.Table;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Replay;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.core.execution.JobClient;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RewriteFiles;
import org.junit.jupiter.api.Test;

/** One lane falls behind the other, and then expiry takes away the snapshots between them. */
class DriftingLanesTest extends SourceTestBase {
  private final FaultyStorage storage = new FaultyStorage();

  @Test
  void anAppendOnlyConsumerGivesEachRowOnceAfterCompactionAndExpiry() {
    Table table = tables.keyless("t", "");
    ThawSource source = appendOnly(table).option("consumer-id", "c");
    String savepoint = stopWithOneLaneBehind(table, source);
    compact(table);
    insert(table, rows(1000, 1010, 1));
    expireAllThatCanGo(table);

    Await.success(start(Jobs.restoring(savepoint, often()), source.option("end-tag", "main")));

    assertThat(emitted()).isEqualTo(Replay.counts(Judge.rows(table)));
  }

  @Test
  void anAppendOnlyStreamWithoutAConsumerFailsRatherThanGuess() {
    Table table = tables.keyless("t", "");
    String savepoint = stopWithOneLaneBehind(table, appendOnly(table));
    List<Snapshot> snapshots = table.snapshots();
    compact(table);
    Judge.load(table).expireSnapshots().expireSnapshotId(snapshots.get(5).id()).commit();

    assertThat(
            failureOf(
                Jobs.restoring(savepoint, often()), appendOnly(table).option("end-tag", "main")))
        .contains("Table db.t: ", "To resync");
  }

  @Test
  void aLaneFarAheadIsNotHeldForEverByOneThatExpiryLetTakeFewerSteps() {
    Table table = tables.keyless("t", "");
    storeLanesApart(table, 40);
    expireAllThatCanGo(table);
    JobClient job = start(often(), stream(table).option("consumer-id", "c"));
    out.awaitCount(job, 1);

    insert(table, rows(1000, 1100, 1));

    Set<Row> added = Set.of(rows(1000, 1100, 1));
    Await.until(job, "both lanes have read on", () -> emitted().keySet().containsAll(added));
  }

  /** A consumer whose second lane has taken this many more steps than its first. */
  private static void storeLanesApart(Table table, int steps) {
    Position first = new Position(insert(table, rows(0, 1, 1)), -1);
    LongStream.rangeClosed(1, steps).forEach(id -> insert(table, rows(id, id + 1, 1)));
    TableMetadata metadata = TableAccess.handle(table).refresh();
    Query query = Query.scan(OrderTables.COLUMNS, Condition.always());
    List<Lane> lanes =
        new ArrayList<>(
            new ReadStart(first, null)
                .lanes(LaneReader.layoutFor(metadata, "main", LaneLayout.Kind.ROWS, 2, query)));
    new StepPlanner("main", null)
        .after(metadata, first, steps)
        .forEach(next -> lanes.set(1, lanes.get(1).toward(next).arrived()));
    NamedConsumer.Entry entry =
        new NamedConsumer.Entry("owner", System.currentTimeMillis(), Long.MAX_VALUE, lanes);
    Set<Long> pins = lanes.stream().flatMap(Lane::snapshotIds).collect(Collectors.toSet());
    CommitLoop.commit(
        TableAccess.handle(table), base -> new NamedConsumer("c").update(base, entry, pins));
  }

  private ThawSource appendOnly(Table table) {
    return ThawSource.forRowData(tables.loader(table).withStorage(storage))
        .uid("source")
        .streaming(true)
        .options(Map.of("monitor-interval", "20ms", "append-only", "true"));
  }

  /** Of eleven commits, the second holds up the lane that reads its file. */
  private String stopWithOneLaneBehind(Table table, ThawSource source) {
    insert(table, rows(0, 10, 1));
    JobClient job = start(source);
    out.awaitCount(job, 10);
    AtomicBoolean held = new AtomicBoolean();
    storage.failWhen(
        Point.READ_DATA,
        () -> {
          if (held.compareAndSet(false, true)) {
            while (!Thread.currentThread().isInterrupted()) {
              LockSupport.park();
            }
          }
          return false;
        });
    insert(table, rows(10, 20, 1));
    Await.until(job, "a lane is held up", held::get);
    LongStream.range(2, 11).forEach(i -> insert(table, rows(10 * i, 10 * i + 10, 1)));
    Await.until(
        job,
        "it has seen all commits",
        () -> RecordedMetrics.values(job, "lagSnapshots").equals(List.of(10L)));
    // The other lane goes as far as it may, in the time that these take.
    IntStream.range(0, 10).forEach(i -> Jobs.checkpoint(job));
    return Jobs.stop(job, tables.state());
  }

  private static void compact(Table table) {
    ForeignTable other = ForeignTable.of(table);
    RewriteFiles rewrite = other.iceberg().newRewrite();
    other.tasks().stream().map(FileScanTask::file).forEach(rewrite::deleteFile);
    other.dataFiles(Judge.rows(table)).forEach(rewrite::addFile);
    other.commit(rewrite);
  }

  private Map<Row, Long> emitted() {
    return Replay.counts(out.changes().stream().map(Change::row).toList());
  }
}
