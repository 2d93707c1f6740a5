package dev.thaw.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.TableName;
import dev.thaw.filter.Filter;
import dev.thaw.flink.sink.ThawSink;
import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.FaultyStorage;
import dev.thaw.flink.testing.FaultyStorage.Point;
import dev.thaw.flink.testing.Feed;
import dev.thaw.flink.testing.FlinkRows;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.OrderTables;
import dev.thaw.flink.testing.RandomOrders;
import dev.thaw.flink.testing.Shared;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Replay;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceRecoveryTest extends SourceTestBase {
  @ParameterizedTest
  @CsvSource({"1, '', 3, 2", "2, region, 2, 3", "3, 'bucket(3, id)', 1, 4"})
  void keepsTableAndChangelogEqualToTheModelThroughFailuresOnBothSides(
      long seed, String partitioning, int writers, int readers) {
    Table table = tables.keyed("t", partitioning);
    RandomOrders orders = new RandomOrders(seed, 3000);
    Feed feed = new Feed(OrderTables.COLUMNS);
    FaultyStorage writing =
        new FaultyStorage()
            .failCalls(Point.WRITE_DATA, 2, 9)
            .failCalls(Point.BEFORE_COMMIT, 2, 6)
            .failCalls(Point.AFTER_COMMIT, 3, 7);
    FaultyStorage reading = new FaultyStorage().failCalls(Point.READ_DATA, 3, 20, 50);
    Supplier<Configuration> settings =
        () -> Jobs.restarting(Jobs.withCheckpointsEvery(Duration.ofMillis(50), tables.state()));
    JobClient writer =
        Jobs.start(
            settings.get(),
            env ->
                ThawSink.forRowData(feed.stream(env), tables.loader(table).withStorage(writing))
                    .option("write-parallelism", "" + writers)
                    .append());
    JobClient reader =
        start(
            settings.get(),
            ThawSource.forRowData(tables.loader(table).withStorage(reading))
                .streaming(true)
                .options(
                    Map.of(
                        "monitor-interval",
                        "20ms",
                        "scan.parallelism",
                        "" + readers,
                        "memory-budget",
                        "32kb")));

    for (int round = 0; round < 10; round++) {
      int before = table.snapshots().size();
      orders.feed(feed, 1500);
      Await.until(writer, "it commits", () -> table.snapshots().size() > before);
    }
    feed.end();
    Await.success(writer);
    out.awaitRowsOf(reader, table);
    Jobs.stop(reader, tables.state());

    assertThat(writing.struck()).hasSize(6);
    assertThat(reading.struck()).hasSize(3);
    assertThat(Replay.counts(Judge.rows(table))).isEqualTo(orders.rows());
    assertThat(out.replayed()).isEqualTo(orders.rows());
  }

  @Test
  void keepsEachKeysOrderThroughRescalesInTheMiddleOfSnapshots() {
    Table table = tables.keyed("t", "");
    IntStream.range(0, 4).forEach(version -> insert(table, rows(0, 20_000, version)));
    ThawSource source =
        stream(table)
            .options(
                Map.of(
                    "starting-strategy", "INCREMENTAL_FROM_EARLIEST_SNAPSHOT", "consumer-id", "c"));
    out.slowUntil(Integer.MAX_VALUE);
    Configuration configuration = manual();
    for (int parallelism : List.of(2, 3, 5, 1)) {
      int before = out.changes().size();
      Shared<Set<Integer>> busy = Shared.of(ConcurrentHashMap.newKeySet());
      source.option("scan.parallelism", "" + parallelism);
      JobClient job =
          Jobs.start(
              configuration,
              env ->
                  out.from(
                      source
                          .build(env)
                          .filter(new NotesSubtasks(busy))
                          .setParallelism(parallelism)));
      out.awaitCount(job, before + 1000);
      Await.until(job, "every reader emits rows", () -> busy.get().size() == parallelism);
      configuration = Jobs.restoring(Jobs.stop(job, tables.state()), manual());
    }
    assertThat(out.changes().size()).isLessThan(140_000);

    out.slowUntil(0);
    source.option("scan.parallelism", "6").option("end-tag", "main");
    Await.success(
        start(
            configuration.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(50)),
            source));

    assertThat(out.changes()).hasSize(140_000);
    assertThat(out.replayed()).isEqualTo(Replay.counts(List.of(rows(0, 20_000, 3))));
  }

  @Test
  void givesEachRowOnceWhenRestoredInsideAScanWhoseFirstFileTheFilterRejected() {
    Table table = tables.keyless("t", "");
    insert(table, Row.of(-1L, "eu", 0), Row.of(-2L, "eu", 2));
    insert(table, rows(0, 60_000, 1));
    Supplier<ThawSource> source =
        () -> source(table).filter(Filter.equal("amount", 1)).option("scan.parallelism", "1");
    JobClient job = start(source.get());
    out.slowUntil(Integer.MAX_VALUE).awaitCount(job, 100);
    String savepoint = Jobs.stop(job, tables.state());
    assertThat(out.changes().size()).isLessThan(60_000);
    insert(table, Row.of(-3L, "later", 1));

    out.slowUntil(0);
    assertThat(
            failureOf(
                Jobs.restoring(savepoint, manual()), source.get().filter(Filter.greater("id", 5L))))
        .contains("Table db.t: ", "other columns, filters");
    Await.success(start(Jobs.restoring(savepoint, manual()), source.get()));

    assertThat(out.replayed()).isEqualTo(Replay.counts(List.of(rows(0, 60_000, 1))));
  }

  @Test
  void recoversOneReaderWhileTheOthersRunOn() {
    Table table = tables.keyed("t", "");

    RandomOrders orders = new RandomOrders(4, 500);
    FaultyStorage storage = new FaultyStorage().failCalls(Point.READ_DATA, 1, 15, 40);
    Shared<Map<Long, Row>> latest = Shared.of(new ConcurrentHashMap<>());
    // Without a shuffle each subtask is its own failover region.
    JobClient job =
        Jobs.start(
            Jobs.restarting(Jobs.withCheckpointsEvery(Duration.ofMillis(50), tables.state()))
                .set(CoreOptions.DEFAULT_PARALLELISM, 3),
            env ->
                ThawSource.forRowData(tables.loader(table).withStorage(storage))
                    .streaming(true)
                    .options(Map.of("monitor-interval", "20ms", "consumer-id", "c"))
                    .build(env)
                    .map(
                        row ->
                            latest
                                    .get()
                                    .compute(
                                        row.getLong(0),
                                        (id, old) ->
                                            row.getRowKind() == RowKind.INSERT
                                                    || row.getRowKind() == RowKind.UPDATE_AFTER
                                                ? FlinkRows.fromRowData(OrderTables.COLUMNS, row)
                                                : null)
                                != null)
                    .sinkTo(new DiscardingSink<>()));

    for (int round = 0; round < 8; round++) {
      orders.commit(table, 300);
      Await.until(
          job,
          "it has caught up",
          () -> Replay.counts(List.copyOf(latest.get().values())).equals(orders.rows()));
    }

    assertThat(storage.struck()).hasSize(3);
  }

  @Test
  void aReaderThatFailsJustAfterARescaleGoesBackToItsNewLane() {
    Table table = tables.keyed("t", "");
    insert(table, rows(0, 1000, 1));
    FaultyStorage storage = new FaultyStorage();
    Shared<Map<Long, Integer>> latest = Shared.of(new ConcurrentHashMap<>());
    // Without a shuffle each subtask is its own failover region.
    BiFunction<Configuration, Integer, JobClient> start =
        (configuration, readers) ->
            Jobs.start(
                Jobs.restarting(configuration).set(CoreOptions.DEFAULT_PARALLELISM, readers),
                env ->
                    ThawSource.forRowData(tables.loader(table).withStorage(storage))
                        .uid("source")
                        .streaming(true)
                        .option("monitor-interval", "20ms")
                        .build(env)
                        .map(row -> latest.get().put(row.getLong(0), row.getInt(2)) == null)
                        .sinkTo(new DiscardingSink<>()));
    JobClient job = start.apply(manual(), 2);
    awaitCaughtUp(job, table);
    String savepoint = Jobs.stop(job, tables.state());
    insert(table, rows(0, 1000, 2));
    AtomicBoolean failed = new AtomicBoolean();
    storage.failWhen(Point.READ_DATA, () -> failed.compareAndSet(false, true));

    job = start.apply(Jobs.restoring(savepoint, manual()), 3);
    awaitCaughtUp(job, table);
    savepoint = Jobs.stop(job, tables.state());
    insert(table, rows(0, 1000, 3));
    awaitCaughtUp(start.apply(Jobs.restoring(savepoint, manual()), 1), table);

    assertThat(failed).isTrue();
    assertThat(latest.get().values()).hasSize(1000).containsOnly(3);
  }

  @Test
  void stopsForAWidenedColumnAtACheckpointThatTheNewQueryCanGoOnFrom() {
    Table table = tables.keyed("t", "");
    insert(table, rows(0, 30_000, 1));
    Configuration retained = Jobs.withCheckpointsEvery(Duration.ofMillis(50), tables.state());
    JobClient job = start(retained, stream(table));
    out.slowUntil(Integer.MAX_VALUE).awaitCount(job, 100);

    Judge.load(table)
        .updateSchema()
        .updateColumn("amount", org.apache.iceberg.types.Types.LongType.get())
        .commit();
    insert(table, Row.of(0L, "eu", Long.MAX_VALUE));

    assertThat(Await.failure(job)).contains("Table db.t: Column 'amount' changed its type");
    assertThat(out.changes()).hasSize(30_000);
    out = new Collected(table.schema().struct());
    Configuration restoring =
        Jobs.restoring(Jobs.lastCheckpoint(job), manual())
            .set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true);
    Await.success(
        Jobs.start(
            restoring,
            env -> out.from(stream(table).option("end-tag", "main").build(env), "another")));
    assertThat(out.texts()).containsExactly("-U[0, eu, 1]", "+U[0, eu, " + Long.MAX_VALUE + "]");
  }

  @Test
  void failsAndSaysHowToResyncWhenExpiryOvertakesIt() {
    Table table = tables.keyed("t", "");
    long seen = insert(table, Row.of(1L, "a", 1));
    String savepoint = stopAfter(table, 1, stream(table));
    insert(table, Row.of(1L, "b", 2));
    expireAllThatCanGo(table);

    assertThat(failureOf(Jobs.restoring(savepoint, manual()), stream(table)))
        .contains("Table db.t: Snapshot " + seen + " has expired", "To resync", "'consumer-id'");
  }

  @Test
  void goesOnFromItsStateThoughItsStartHasExpired() {
    Table table = tables.keyed("t", "");
    long first = insert(table, Row.of(1L, "a", 1));
    insert(table, Row.of(2L, "b", 2));
    String savepoint = stopAfter(table, 1, stream(table).option("start-snapshot-id", "" + first));
    Judge.load(table).expireSnapshots().expireSnapshotId(first).commit();
    delete(table, 1);

    Await.success(
        start(
            Jobs.restoring(savepoint, manual()),
            stream(table).option("start-snapshot-id", "" + first).option("end-tag", "main")));

    assertThat(out.texts()).containsExactly("+I[2, b, 2]", "-D[1, a, 1]");
  }

  @Test
  void refusesStateOfAnotherTableOrAnotherKindOfRead() {
    Table old = tables.keyed("t", "");
    insert(old, Row.of(1L, "a", 1));
    String savepoint = stopAfter(old, 1, stream(old));

    assertThat(
            failureOf(
                Jobs.restoring(savepoint, manual()), stream(old).option("key-columns", "region")))
        .contains("Table db.t: ", "former options");
    tables.catalog().dropTable(TableName.parse(old.name()));
    assertThat(failureOf(Jobs.restoring(savepoint, manual()), stream(tables.keyed("t", ""))))
        .contains("Table db.t: ", "table UUID changed");
  }

  @Test
  void rescalesFromASavepointButNotFromAnUnalignedCheckpoint() {
    Table table = tables.keyed("t", "");
    insert(table, rows(0, 100, 1));
    Supplier<Configuration> unaligned =
        () -> manual().set(CheckpointingOptions.ENABLE_UNALIGNED, true);
    JobClient job = start(unaligned.get(), stream(table));
    out.awaitCount(job, 100);
    String savepoint = Jobs.savepoint(job, tables.state());
    String checkpoint = Jobs.checkpoint(job);
    Jobs.cancel(job);
    insert(table, rows(0, 100, 2));
    ThawSource wider = stream(table).option("scan.parallelism", "3").option("end-tag", "main");

    assertThat(failureOf(Jobs.restoring(checkpoint, unaligned.get()), wider))
        .contains("Table db.t: ", "rescale from a savepoint");
    Await.success(start(Jobs.restoring(savepoint, manual()), wider));
    assertThat(out.replayed()).isEqualTo(Replay.counts(List.of(rows(0, 100, 2))));
  }

  private static final class NotesSubtasks extends RichFilterFunction<RowData> {
    private static final long serialVersionUID = 1L;
    private final Shared<Set<Integer>> subtasks;

    NotesSubtasks(Shared<Set<Integer>> subtasks) {
      this.subtasks = subtasks;
    }

    @Override
    public boolean filter(RowData row) {
      subtasks.get().add(getRuntimeContext().getTaskInfo().getIndexOfThisSubtask());
      return true;
    }
  }

  private String stopAfter(Table table, int changes, ThawSource source) {
    JobClient job = start(source);
    out.awaitCount(job, changes);
    awaitCaughtUp(job, table);
    return Jobs.stop(job, tables.state());
  }
}
