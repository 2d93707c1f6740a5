package dev.thaw.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.Shared;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.spark.SparkOrders.Mode;
import dev.thaw.spark.SparkOrders.RowKey;
import dev.thaw.table.Snapshot;
import dev.thaw.testing.Replay;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A consumer stops, and Spark writes on and expires all it can. Spark commits only while the
 * consumer, which commits tags, is stopped.
 */
class ConsumerAfterExpiryTest extends SparkTestBase {
  private static final NamedConsumer CONSUMER = new NamedConsumer("audit");

  @ParameterizedTest(name = "{0}, v{1}, from a savepoint: {2}")
  @CsvSource({
    "COPY_ON_WRITE, 2, true",
    "MERGE_ON_READ, 3, true",
    "COPY_ON_WRITE, 3, false",
    "MERGE_ON_READ, 2, false"
  })
  void resumesWithExactlyTheNetChanges(Mode mode, int version, boolean fromSavepoint) {
    orders.create(mode, version, RowKey.IDENTIFIER_FIELDS, true);
    orders.merge(300, 800);
    List<Row> before = orders.rows();
    long stoppedAt = currentSnapshotId();

    Queue<Change> first = new ConcurrentLinkedQueue<>();
    JobClient job = consume(FlinkSql.checkpointing(tables.state(), 3), "", first);
    Configuration resuming = FlinkSql.checkpointing(tables.state(), 2);
    if (fromSavepoint) {
      Await.until(job, "it has read the table", () -> first.size() >= before.size());
      Jobs.restoring(Jobs.stop(job, tables.state()), resuming);
    } else {
      Await.until(job, "the table holds its position", () -> isRecordedAt(stoppedAt));
      Jobs.cancel(job);
    }
    assertThat(first).containsExactlyInAnyOrderElementsOf(netChanges(List.of(), before));

    // Rows that come and go, or change twice, are not net changes twice.
    orders.insert(2000, 2100);
    orders.merge(0, 900);
    spark.sql("DELETE FROM orders WHERE id >= 2050 OR amount % 11 = 0");
    orders.compact();
    spark.sql("UPDATE orders SET amount = -amount WHERE id % 6 = 0");
    long end = currentSnapshotId();
    Row expired =
        spark
            .sql(
                "CALL system.expire_snapshots(table => 'db.orders', older_than => TIMESTAMP"
                    + " '2999-01-01 00:00:00', retain_last => 1)")
            .get(0);
    assertThat((Long) expired.get(0)).as("data files deleted").isPositive();
    assertThat(table("orders").snapshots())
        .extracting(Snapshot::id)
        .containsExactly(stoppedAt, end);
    List<Row> after = orders.rows();

    Queue<Change> second = new ConcurrentLinkedQueue<>();
    Await.success(consume(resuming, ", 'end-snapshot-id'='" + end + "'", second));

    assertThat(second).extracting(Change::kind).contains(ChangeKind.values());
    assertThat(Replay.counts(Replay.byFirstColumn().starting(before).applyAll(second).rows()))
        .isEqualTo(Replay.counts(after));
    assertThat(second).containsExactlyInAnyOrderElementsOf(netChanges(before, after));
    assertThat(CONSUMER.pinsIn(TableAccess.handle(table("orders")).refresh())).containsExactly(end);
  }

  private JobClient consume(
      Configuration configuration, String moreOptions, Queue<Change> changes) {
    Shared<Queue<Change>> output = Shared.of(changes);
    String query =
        "SELECT * FROM orders /*+ OPTIONS('streaming'='true', 'consumer-id'='%s', 'monitor-interval'='100ms'%s) */"
            .formatted(CONSUMER.id(), moreOptions);
    return Jobs.start(
        configuration,
        env -> {
          StreamTableEnvironment flink = FlinkSql.on(env, warehouse);
          flink
              .toChangelogStream(flink.sqlQuery(query))
              .map(
                  row ->
                      output
                          .get()
                          .add(
                              new Change(
                                  ChangeKind.valueOf(row.getKind().name()),
                                  Row.of(row.getField(0), row.getField(1), row.getField(2)))))
              .sinkTo(new DiscardingSink<>());
        });
  }

  private boolean isRecordedAt(long snapshotId) {
    NamedConsumer.Entry entry = CONSUMER.entryIn(TableAccess.handle(table("orders")).refresh());
    return entry != null && entry.lanes().stream().allMatch(lane -> lane.hasEnded(snapshotId));
  }

  private static List<Change> netChanges(List<Row> before, List<Row> after) {
    Map<Object, Row> gone = new HashMap<>();
    before.forEach(row -> gone.put(row.get(0), row));
    List<Change> changes = new ArrayList<>();
    for (Row row : after) {
      Row old = gone.remove(row.get(0));
      if (old == null) {
        changes.add(new Change(ChangeKind.INSERT, row));
      } else if (!old.equals(row)) {
        changes.add(new Change(ChangeKind.UPDATE_BEFORE, old));
        changes.add(new Change(ChangeKind.UPDATE_AFTER, row));
      }
    }
    gone.values().forEach(row -> changes.add(new Change(ChangeKind.DELETE, row)));
    return changes;
  }
}
