package dev.thaw.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.catalog.TableLoader;
import dev.thaw.catalog.TableName;
import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.FaultyStorage;
import dev.thaw.flink.testing.FaultyStorage.Point;
import dev.thaw.flink.testing.Feed;
import dev.thaw.flink.testing.FlinkRows;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.OrderTables;
import dev.thaw.flink.testing.RandomOrders;
import dev.thaw.flink.testing.SharedCluster;
import dev.thaw.row.Row;
import dev.thaw.table.Snapshot;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Replay;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SinkRecoveryTest {
  @RegisterExtension static final SharedCluster CLUSTER = new SharedCluster();

  private OrderTables tables;
  private final Feed feed = new Feed(OrderTables.COLUMNS);
  private final FaultyStorage storage = new FaultyStorage();

  @BeforeEach
  void createWarehouse(@TempDir Path folder) {
    tables = new OrderTables(folder);
  }

  @Test
  void saysThatTheTableIsAheadOfAnOldSavepointAndGoesOnOnlyWhenAsked() {
    Table table = tables.keyless("t", "");
    JobClient first = start(manual(), table, Map.of());
    feed.insert(1L, "eu", 1).awaitRead(first);
    String savepoint = Jobs.savepoint(first, tables.state());
    feed.insert(2L, "eu", 2).awaitRead(first);
    Jobs.stop(first, tables.state());
    long matching = table.snapshots().get(0).id();

    assertThat(
            Await.failure(
                start(Jobs.restarting(Jobs.restoring(savepoint, manual())), table, Map.of())))
        .contains(
            "Table db.t: The table is ahead of the restored state",
            "'allow-table-ahead'",
            "snapshot " + matching);
    assertThat(table.snapshots()).hasSize(2);

    Judge.load(table).manageSnapshots().rollbackTo(matching).commit();
    assertThat(Await.failure(start(Jobs.restoring(savepoint, manual()), table, Map.of())))
        .contains("ahead");
    JobClient again =
        start(Jobs.restoring(savepoint, manual()), table, Map.of("allow-table-ahead", "true"));
    feed.awaitRead(again);
    Jobs.stop(again, tables.state());
    assertThat(ids(table)).containsExactlyInAnyOrder(1L, 2L);
  }

  @ParameterizedTest
  @EnumSource(names = {"STREAMING", "BATCH"})
  void commitsAgainWhenTheSameGraphRunsAgainWithoutState(RuntimeExecutionMode mode) {
    Table table = tables.keyless("t", "");
    StreamExecutionEnvironment env =
        new StreamExecutionEnvironment(
            Jobs.withCheckpointsEvery(Duration.ofMillis(50), tables.state())
                .set(ExecutionOptions.RUNTIME_MODE, mode));
    ThawSink.forRowData(
            FlinkRows.stream(env, OrderTables.COLUMNS, List.of(Row.of(1L, "eu", 1))),
            tables.loader(table))
        .append();
    JobGraph graph = env.getStreamGraph().getJobGraph();

    for (int run = 0; run < 2; run++) {
      graph.setJobID(new JobID());
      SharedCluster.cluster().submitJob(graph).join();
      assertThat(SharedCluster.cluster().requestJobResult(graph.getJobID()).join().isSuccess())
          .isTrue();
    }

    assertThat(ids(table)).containsExactly(1L, 1L);
  }

  @Test
  void commitsFromItsFirstCheckpointAfterARestartWithoutStateUnderAPinnedJobId() {
    Table table = tables.keyless("t", "");
    feed.insert(1L, "eu", 1);
    String jobId = new JobID().toHexString();

    for (int run = 0; run < 2; run++) {
      // A cluster takes a job id only once, so each run gets its own.
      runPinned(table, jobId);
    }

    assertThat(ids(table)).containsExactly(1L, 1L);
  }

  private void runPinned(Table table, String jobId) {
    Configuration pinned =
        Jobs.withCheckpointsEvery(
            Duration.ofMillis(50), tables.state().resolve(UUID.randomUUID().toString()));
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(pinned);
    ThawSink.forRowData(feed.end().stream(env), tables.loader(table)).append();
    JobGraph graph = env.getStreamGraph().getJobGraph();
    graph.setJobID(JobID.fromHexString(jobId));
    try (MiniCluster own = SharedCluster.startCluster()) {
      own.executeJobBlocking(graph);
    } catch (Exception e) {
      throw new AssertionError("The job failed", e);
    }
  }

  @Test
  void commitsEachOfTwoBatchRunsAndOnceWhenTheCommitterDiesAfterItsCommit() {
    Table table = tables.keyless("t", "");
    storage.failCalls(Point.AFTER_COMMIT, 1);

    for (int run = 0; run < 2; run++) {
      Await.success(
          Jobs.start(
              Jobs.restarting(SharedCluster.configuration())
                  .set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH),
              env ->
                  ThawSink.forRowData(
                          FlinkRows.stream(env, OrderTables.COLUMNS, List.of(Row.of(1L, "eu", 1))),
                          loader(table))
                      .append()));
    }

    assertThat(storage.struck()).hasSize(1);
    assertThat(table.snapshots()).hasSize(2);
    assertThat(ids(table)).containsExactly(1L, 1L);
  }

  @Test
  void commitsOnceWhenTheReplyIsLostAndANewJobRestoresTheCheckpoint() {
    Table table = tables.keyless("t", "");
    storage.failCalls(Point.AFTER_COMMIT, 1);
    JobClient first = start(manual(), table, Map.of());
    feed.insert(1L, "eu", 1).awaitRead(first);
    String checkpoint = Jobs.checkpoint(first);
    assertThat(Await.failure(first)).contains("Injected fault");

    JobClient second = start(Jobs.restoring(checkpoint, manual()), table, Map.of());
    feed.insert(2L, "eu", 2).awaitRead(second);
    Jobs.stop(second, tables.state());

    assertThat(table.snapshots()).hasSize(2);
    assertThat(ids(table)).containsExactlyInAnyOrder(1L, 2L);
  }

  @Test
  void givesTheFlushOfAnAbortedCheckpointItsOwnSnapshot() {
    Table table = tables.keyed("t", "");
    CountDownLatch flushing = new CountDownLatch(1);
    AtomicBoolean held = new AtomicBoolean(true);
    JobClient job =
        start(
            manual()
                .set(CheckpointingOptions.CHECKPOINTING_TIMEOUT, Duration.ofSeconds(3))
                .set(CheckpointingOptions.TOLERABLE_FAILURE_NUMBER, 10),
            table,
            Map.of());
    Jobs.checkpoint(job);
    storage.failWhen(
        Point.WRITE_DATA,
        () -> {
          flushing.countDown();
          Await.until(job, "the writer is let go", () -> !held.get());
          return false;
        });
    feed.insert(1L, "a", 1).awaitRead(job);
    assertThatThrownBy(() -> SharedCluster.cluster().triggerCheckpoint(job.getJobID()).join())
        .hasMessageContaining("expired");
    assertThat(flushing.getCount()).isZero();
    held.set(false);
    feed.insert(1L, "b", 2).awaitRead(job);
    Jobs.stop(job, tables.state());

    assertThat(table.snapshots()).hasSize(2);
    assertThat(Judge.rows(table)).containsExactly(Row.of(1L, "b", 2));
  }

  @Test
  void addsNothingOnARestoreAfterAnotherEngineExpiredItsSnapshots() {
    Table table = tables.keyless("t", "");
    JobClient first = start(manual(), table, Map.of());
    feed.insert(1L, "eu", 1).awaitRead(first);
    String savepoint = Jobs.stop(first, tables.state());
    Judge.load(table).rewriteManifests().clusterBy(file -> "all").commit();
    Judge.load(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    Jobs.stop(start(Jobs.restoring(savepoint, manual()), table, Map.of()), tables.state());

    assertThat(table.snapshots()).extracting(Snapshot::operation).containsExactly("replace");
    assertThat(ids(table)).containsExactly(1L);
  }

  @Test
  void commitsBothOfTwoSinksOnceWhenTheJobDiesBetweenTheirCommits() {
    Table table = tables.keyless("t", "");
    storage.failCalls(Point.BEFORE_COMMIT, 2).failCalls(Point.AFTER_COMMIT, 1);
    feed.insert(1L, "eu", 1).end();

    Await.success(
        Jobs.start(
            Jobs.restarting(Jobs.withCheckpointsEvery(Duration.ofMillis(100), tables.state())),
            env -> {
              DataStream<RowData> rows = feed.stream(env);
              ThawSink.forRowData(rows, loader(table)).append();
              ThawSink.forRowData(rows, loader(table)).append();
            }));

    assertThat(storage.struck()).isNotEmpty();
    assertThat(ids(table)).containsExactly(1L, 1L);
  }

  @Test
  void commitsWhatASavepointHoldsAfterARescale() {
    Table table = tables.keyed("t", "region");
    RandomOrders orders = new RandomOrders(2, 100);
    JobClient first = start(manual(), table, Map.of("write-parallelism", "3"));
    orders.feed(feed, 300);
    feed.awaitRead(first);
    String savepoint = Jobs.savepoint(first, tables.state());
    Jobs.cancel(first);
    assertThat(table.snapshots()).isEmpty();

    JobClient second =
        start(Jobs.restoring(savepoint, manual()), table, Map.of("write-parallelism", "2"));
    orders.feed(feed, 300);
    feed.awaitRead(second);
    Jobs.stop(second, tables.state());

    assertThat(table.snapshots()).hasSize(2);
    assertThat(Replay.counts(Judge.rows(table))).isEqualTo(orders.rows());
  }

  @Test
  void refusesStateFromBeforeTheTableWasCreatedAgain() {
    Table old = tables.keyless("t", "");
    String savepoint = Jobs.stop(start(manual(), old, Map.of()), tables.state());
    tables.catalog().dropTable(TableName.parse(old.name()));

    assertThat(
            Await.failure(
                start(Jobs.restoring(savepoint, manual()), tables.keyless("t", ""), Map.of())))
        .contains("Table db.t: ", "table UUID changed");
  }

  @Test
  void losesNoRowUnderUnalignedCheckpointsWithBackPressureAndFailures() {
    Table table = tables.keyed("t", "");
    RandomOrders orders = new RandomOrders(3, 2000);
    orders.feed(feed, 12_000);
    feed.end();
    storage.failCalls(Point.WRITE_DATA, 7, 20).failCalls(Point.BEFORE_COMMIT, 3);
    Configuration unaligned =
        Jobs.restarting(Jobs.withCheckpointsEvery(Duration.ofMillis(50), tables.state()))
            .set(CheckpointingOptions.ENABLE_UNALIGNED, true);

    Await.success(
        Jobs.start(
            unaligned,
            env -> {
              DataStream<RowData> rows = feed.stream(env);
              DataStream<RowData> slow =
                  rows.keyBy(row -> row.getLong(0))
                      .map(
                          row -> {
                            LockSupport.parkNanos(200_000);
                            return row;
                          },
                          rows.getType());
              ThawSink.forRowData(slow, loader(table)).append();
            }));

    assertThat(storage.struck()).contains(Point.WRITE_DATA);
    assertThat(Replay.counts(Judge.rows(table))).isEqualTo(orders.rows());
  }

  private Configuration manual() {
    return Jobs.withManualCheckpoints(tables.state());
  }

  private TableLoader loader(Table table) {
    return tables.loader(table).withStorage(storage);
  }

  private JobClient start(Configuration configuration, Table table, Map<String, String> options) {
    return Jobs.start(
        configuration,
        env ->
            ThawSink.forRowData(feed.stream(env), loader(table))
                .options(options)
                .uid("sink")
                .append());
  }

  private static List<Object> ids(Table table) {
    return Judge.rows(table).stream().map(row -> row.get(0)).toList();
  }
}
