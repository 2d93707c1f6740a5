package dev.thaw.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.Feed;
import dev.thaw.flink.testing.FlinkRows;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.OrderTables;
import dev.thaw.flink.testing.RandomOrders;
import dev.thaw.flink.testing.RecordedMetrics;
import dev.thaw.flink.testing.SharedCluster;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Replay;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SinkTest {
  @RegisterExtension static final SharedCluster CLUSTER = new SharedCluster();

  private OrderTables tables;
  private final Feed feed = new Feed(OrderTables.COLUMNS);

  @BeforeEach
  void createWarehouse(@TempDir Path folder) {
    tables = new OrderTables(folder);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "region", "bucket(4, id)"})
  void commitsOneSnapshotPerCheckpointAndNoneForAnIdleOne(String partitioning) {
    Table table = tables.keyed("t", partitioning);
    RandomOrders orders = new RandomOrders(1, 200);
    JobClient job = start(table, Map.of("write-parallelism", "3"));
    List<Map<Row, Long>> expected = new ArrayList<>();
    for (int round = 0; round < 3; round++) {
      orders.feed(feed, 300);
      feed.awaitRead(job);
      Jobs.checkpoint(job);
      Jobs.checkpoint(job);
      expected.add(orders.rows());
    }
    Jobs.stop(job, tables.state());

    assertThat(
            table.snapshots().stream()
                .map(snapshot -> Replay.counts(Judge.rows(table, snapshot.id()))))
        .containsExactlyElementsOf(expected);
  }

  @Test
  void noCheckpointPartsAnUpdateThatASourceEmitsInTwoPolls() {
    Table table = tables.keyed("t", "");
    table.alter().setProperty("sequence.field", "amount").commit();
    List<RowKind> kinds = List.of(RowKind.INSERT, RowKind.UPDATE_BEFORE, RowKind.UPDATE_AFTER);
    // Each key gets the amount 5, and then an update to an older one.
    DataGeneratorSource<RowData> source =
        new DataGeneratorSource<>(
            n -> GenericRowData.ofKind(kinds.get((int) (n % 3)), n / 3, null, n % 3 == 2 ? 3 : 5),
            600,
            RateLimiterStrategy.perSecond(500),
            InternalTypeInfo.of(FlinkTypes.toFlink(OrderTables.COLUMNS)));
    Await.success(
        Jobs.start(
            Jobs.withCheckpointsEvery(Duration.ofMillis(10), tables.state()),
            env ->
                ThawSink.forRowData(
                        env.fromSource(source, WatermarkStrategy.noWatermarks(), "halves")
                            .setParallelism(1),
                        tables.loader(table))
                    .append()));

    assertThat(Judge.rows(table)).hasSize(200).allMatch(row -> row.get(2).equals(5));
  }

  @Test
  void keepsOneRowPerKeyWhenTheInputIsDealtRoundRobin() {
    Table table = tables.keyed("t", "region");
    for (int round = 0; round < 9; round++) {
      for (long id = 0; id < 20; id++) {
        feed.insert(id, "r" + round, round);
      }
    }
    feed.end();
    Await.success(
        Jobs.start(
            Jobs.withCheckpointsEvery(Duration.ofMillis(50), tables.state()),
            env -> {
              DataStream<RowData> rows = feed.stream(env);
              ThawSink.forRowData(
                      rows.rebalance().map(row -> row, rows.getType()).setParallelism(3),
                      tables.loader(table))
                  .append();
            }));

    assertThat(Judge.rows(table)).extracting(row -> row.get(0)).hasSize(20).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @EnumSource(RuntimeExecutionMode.class)
  void letsArrivalOrderDecideInABoundedJobEvenWhenItSpills(RuntimeExecutionMode mode) {
    Table table = tables.keyed("t", "");
    List<Row> rows = IntStream.range(0, 5000).mapToObj(i -> Row.of(i % 50L, "eu", i)).toList();

    runBounded(mode, table, rows, Map.of("write-parallelism", "2", "memory-budget", "16kb"));

    assertThat(table.snapshots()).hasSize(1);
    assertThat(Judge.rows(table)).containsExactlyInAnyOrderElementsOf(rows.subList(4950, 5000));
  }

  @Test
  void sendsEachPartitionToOneWriterOnRequest() {
    Table table = tables.keyless("t", "region");
    List<Row> rows = LongStream.range(0, 300).mapToObj(id -> Row.of(id, "r" + id % 5, 0)).toList();

    runBounded(
        RuntimeExecutionMode.BATCH,
        table,
        rows,
        Map.of("write-parallelism", "3", "distribution-mode", "hash", "write-format", "avro"));

    assertThat(Judge.rows(table)).containsExactlyInAnyOrderElementsOf(rows);
    assertThat(Judge.load(table).newScan().planFiles())
        .hasSize(5)
        .allMatch(task -> task.file().location().endsWith(".avro"));
  }

  @Test
  void givesEachWriterItsOwnRangeOfSlices() {
    Table table = tables.keyed("t", "");

    runBounded(
        RuntimeExecutionMode.BATCH,
        table,
        LongStream.range(0, 5000).mapToObj(id -> Row.of(id, "eu", 0)).toList(),
        Map.of("write-parallelism", "3"));

    assertThat(Judge.load(table).newScan().planFiles())
        .extracting(task -> task.file().location().replaceFirst(".*-h1_", ""))
        .containsExactlyInAnyOrder("1_0_42.parquet", "1_43_85.parquet", "1_86_127.parquet");
  }

  @Test
  void writesToABranchAndLeavesMainAlone() {
    Table table = tables.keyed("t", "");
    runBounded(
        RuntimeExecutionMode.BATCH,
        table,
        List.of(Row.of(1L, "eu", 1), Row.of(2L, "eu", 1)),
        Map.of());

    runBounded(
        RuntimeExecutionMode.BATCH, table, List.of(Row.of(1L, "us", 2)), Map.of("branch", "audit"));

    assertThat(Judge.rows(table))
        .containsExactlyInAnyOrder(Row.of(1L, "eu", 1), Row.of(2L, "eu", 1));
    assertThat(Judge.rows(table, table.snapshot("audit").id()))
        .containsExactlyInAnyOrder(Row.of(1L, "us", 2), Row.of(2L, "eu", 1));
  }

  @Test
  void reportsRowsFilesAndCommitTimes() {
    Table table = tables.keyed("measured", "");
    JobClient job = start(table, Map.of("write-parallelism", "1"));
    feed.insert(1L, "eu", 1).insert(2L, "eu", 1).insert(1L, "us", 2).awaitRead(job);
    Jobs.checkpoint(job);
    Await.until(
        job,
        "the commit is counted",
        () -> RecordedMetrics.sum(job, "committedDataFilesRecordCount") == 2);

    assertThat(RecordedMetrics.sum(job, "numRecordsSend")).isEqualTo(3);
    assertThat(RecordedMetrics.sum(job, "flushedDataFiles")).isEqualTo(1);
    assertThat(RecordedMetrics.sum(job, "committedSnapshotsCount")).isEqualTo(1);
    assertThat(RecordedMetrics.values(job, "lastCommitDurationMs")).hasSize(1);
    assertThat(RecordedMetrics.values(job, "elapsedSecondsSinceLastSuccessfulCommit")).hasSize(1);
  }

  @Test
  void failsForGoodOnANullKeyAndLeavesTheTableUnchanged() {
    Table table = tables.keyed("t", "");
    feed.insert(1L, "eu", 1).insert(null, "eu", 2).end();

    assertThat(Await.failure(start(table, Map.of()))).contains("Table db.t: ", "'id'", "null");
    assertThat(table.snapshots()).isEmpty();
  }

  @Test
  void failsForGoodOnAnUpdateToATableWithoutAKey() {
    Table table = tables.keyless("t", "");
    feed.insert(1L, "eu", 1).add(RowKind.UPDATE_AFTER, Row.of(1L, "us", 1)).end();

    assertThat(Await.failure(start(table, Map.of())))
        .contains("Table db.t: It has no primary key", "+U");
    assertThat(table.snapshots()).isEmpty();
  }

  @Test
  void refusesCheckpointsThatBecameAtLeastOnceAfterItWasAdded() {
    Table table = tables.keyed("t", "");
    JobClient job =
        Jobs.start(
            Jobs.withManualCheckpoints(tables.state()),
            env -> {
              ThawSink.forRowData(feed.stream(env), tables.loader(table)).append();
              env.getCheckpointConfig()
                  .setCheckpointingConsistencyMode(CheckpointingMode.AT_LEAST_ONCE);
            });

    assertThat(Await.failure(job)).contains("'EXACTLY_ONCE'");
  }

  @Test
  void refusesJobsThatWouldSilentlyMisbehave() {
    Table table = tables.keyed("t", "");
    Configuration checkpointed = Jobs.withManualCheckpoints(tables.state());

    assertRefused(
        SharedCluster.configuration(), table, Map.of(), "execution.checkpointing.interval");
    assertRefused(
        new Configuration(checkpointed)
            .set(
                CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE,
                CheckpointingMode.AT_LEAST_ONCE),
        table,
        Map.of(),
        "EXACTLY_ONCE");
    assertRefused(
        new Configuration(checkpointed)
            .set(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH, false),
        table,
        Map.of(),
        "last rows");
  }

  @ParameterizedTest
  @CsvSource({
    "write-paralelism, 2, Did you mean 'write-parallelism'",
    "write-parallelism, 0, above zero",
    "write-parallelism, many, 'many'",
    "write-format, orc, 'orc'",
    "compression-codec, rar, rar",
    "upsert-enabled, false, primary key",
    "distribution-mode, range, 'range'",
    "write.target-file-size-bytes, big, whole number"
  })
  void refusesBadOptions(String key, String value, String cause) {
    assertRefused(
        Jobs.withManualCheckpoints(tables.state()),
        tables.keyed("t", ""),
        Map.of(key, value),
        cause);
  }

  private void assertRefused(
      Configuration configuration, Table table, Map<String, String> options, String cause) {
    ThawSink sink =
        ThawSink.forRowData(
                feed.stream(new StreamExecutionEnvironment(configuration)), tables.loader(table))
            .options(options);
    assertThatThrownBy(sink::append)
        .isInstanceOf(ThawException.class)
        .hasMessageContainingAll("Table db.t: ", cause);
  }

  /** The job may restart, so a failure that ends it is one that asked not to be retried. */
  private JobClient start(Table table, Map<String, String> options) {
    return Jobs.start(
        Jobs.restarting(Jobs.withManualCheckpoints(tables.state())),
        env ->
            ThawSink.forRowData(feed.stream(env), tables.loader(table)).options(options).append());
  }

  private void runBounded(
      RuntimeExecutionMode mode, Table table, List<Row> rows, Map<String, String> options) {
    Await.success(
        Jobs.start(
            SharedCluster.configuration().set(ExecutionOptions.RUNTIME_MODE, mode),
            env ->
                ThawSink.forRowData(
                        FlinkRows.stream(env, OrderTables.COLUMNS, rows), tables.loader(table))
                    .options(options)
                    .append()));
  }
}
