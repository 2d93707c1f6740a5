package dev.thaw.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.FaultyStorage;
import dev.thaw.flink.testing.FaultyStorage.Point;
import dev.thaw.flink.testing.Feed;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.OrderTables;
import dev.thaw.flink.testing.RandomOrders;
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
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class PositionDeleteRecoveryTest {
  @RegisterExtension static final SharedCluster CLUSTER = new SharedCluster();

  private final Feed feed = new Feed(OrderTables.COLUMNS);
  private final FaultyStorage storage = new FaultyStorage();
  private final RandomOrders orders = new RandomOrders(5, 100);
  private final List<Map<Row, Long>> flushed = new ArrayList<>();
  private OrderTables tables;
  private Table table;
  private JobClient job;

  /** An update picks a new region, so keys move between partitions. */
  @Test
  void staysExactThroughAnAbortedCheckpointARescaleAndFailovers(@TempDir Path folder) {
    tables = new OrderTables(folder);
    table = tables.keyed("t", "region");
    table.alter().setProperty("write.upsert.deletes", "position").commit();
    start(
        Jobs.withManualCheckpoints(tables.state())
            .set(CheckpointingOptions.CHECKPOINTING_TIMEOUT, Duration.ofSeconds(3))
            .set(CheckpointingOptions.TOLERABLE_FAILURE_NUMBER, 1000),
        3);
    change();
    commit();

    change();
    abortCheckpoint();
    change();
    commit();

    // A savepoint commits nothing, so these two flushes are restored.
    change();
    Jobs.savepoint(job, tables.state());
    change();
    String savepoint = Jobs.savepoint(job, tables.state());
    Jobs.cancel(job);
    assertThat(table.snapshots()).hasSize(3);
    start(Jobs.restoring(savepoint, Jobs.withManualCheckpoints(tables.state())), 2);
    change();
    commit();

    assertThat(table.snapshots())
        .map(snapshot -> Replay.counts(Judge.rows(table, snapshot.id())))
        .containsExactlyElementsOf(flushed);

    for (Point point : List.of(Point.WRITE_DATA, Point.BEFORE_COMMIT, Point.AFTER_COMMIT)) {
      storage.failCalls(point, 1);
      change();
      commit();
    }
    Jobs.stop(job, tables.state());

    assertThat(storage.struck()).hasSize(3);
    assertThat(table.snapshots())
        .allMatch(snapshot -> snapshot.summary().get("total-equality-deletes").equals("0"));
    assertThat(Replay.counts(Judge.rows(table))).isEqualTo(orders.rows());
  }

  private void start(Configuration configuration, int writers) {
    job =
        Jobs.start(
            Jobs.restarting(configuration),
            env ->
                ThawSink.forRowData(feed.stream(env), tables.loader(table).withStorage(storage))
                    .options(Map.of("write-parallelism", Integer.toString(writers)))
                    .uid("sink")
                    .append());
  }

  private void change() {
    orders.feed(feed, 100);
    feed.awaitRead(job);
    flushed.add(orders.rows());
  }

  /** After a failover, a checkpoint may hold only a part of the input that is read again. */
  private void commit() {
    Await.until(
        job,
        "the changes are committed",
        () -> {
          Jobs.checkpoint(job);
          return Replay.counts(Judge.rows(table)).equals(orders.rows());
        });
  }

  private void abortCheckpoint() {
    AtomicBoolean held = new AtomicBoolean(true);
    storage.failWhen(
        Point.WRITE_DATA,
        () -> {
          Await.until(job, "the writers are let go", () -> !held.get());
          return false;
        });
    assertThatThrownBy(() -> SharedCluster.cluster().triggerCheckpoint(job.getJobID()).join())
        .hasMessageContaining("expired");
    held.set(false);
  }
}
