package dev.thaw.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.sink.ThawSink;
import dev.thaw.flink.testing.Feed;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.OrderTables;
import dev.thaw.flink.testing.RandomOrders;
import dev.thaw.row.Row;
import dev.thaw.table.Snapshot;
import dev.thaw.table.Table;
import dev.thaw.testing.PyIceberg;
import dev.thaw.testing.Replay;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark on tables that the sink writes. */
class SparkReadsUpsertsTest extends SparkTestBase {
  private final RandomOrders changes = new RandomOrders(7, 400);
  private final Feed feed = new Feed(OrderTables.COLUMNS);
  private Table table;
  private JobClient job;

  /** An update picks a new region, so keys move between the partitions by region. */
  @ParameterizedTest(name = "v{0}, partitioned by [{1}]")
  @CsvSource(
      delimiter = ';',
      value = {"2; region", "3; region", "2; ''", "3; bucket(4, id)"})
  void sparkReadsAndCompactsWhileTheSinkGoesOn(String version, String partitioning) {
    startSink(partitioning, Map.of("format-version", version));
    upsert();
    upsert();
    long earlier = currentSnapshotId();
    Map<Row, Long> earlierRows = changes.rows();
    upsert();
    assertThat(spark.sql("SELECT DISTINCT content FROM db.orders.delete_files"))
        .as("equality deletes")
        .containsExactly(Row.of(2));
    assertSparkReadsTheModel();
    assertThat(Replay.counts(spark.sql("SELECT * FROM orders VERSION AS OF %d", earlier)))
        .isEqualTo(earlierRows);

    orders.compact();
    assertSparkReadsTheModel();

    upsert();
    upsert();
    assertSparkReadsTheModel();
  }

  @ParameterizedTest(name = "v{0}")
  @ValueSource(strings = {"2", "3"})
  void sparkAndPyIcebergReadEverySnapshotOfPositionDeletes(String version) throws Exception {
    startSink("region", Map.of("format-version", version, "write.upsert.deletes", "position"));
    List<Map<Row, Long>> expected = new ArrayList<>();
    for (int flush = 0; flush < 4; flush++) {
      Map<Row, Long> before = changes.rows();
      changes.feed(feed, 300);
      feed.awaitRead(job);
      if (flush == 2) {
        // A savepoint flushes without a commit. Spark then replaces every file that it points into.
        Jobs.savepoint(job, tables.state());
        orders.compact();
        expected.add(before);
      }
      Jobs.checkpoint(job);
      awaitRows(job, table, changes.rows(), "after a checkpoint");
      expected.add(changes.rows());
    }

    List<Long> ids = table.snapshots().stream().map(Snapshot::id).toList();
    assertThat(ids)
        .map(id -> Replay.counts(spark.sql("SELECT * FROM orders VERSION AS OF %d", id)))
        .containsExactlyElementsOf(expected);
    List<List<String>> read = PyIceberg.rows(table, ids);
    for (int i = 0; i < ids.size(); i++) {
      assertThat(read.get(i))
          .containsExactlyInAnyOrderElementsOf(
              expected.get(i).keySet().stream().map(Row::toString).toList());
    }
  }

  private void startSink(String partitioning, Map<String, String> properties) {
    table = tables.keyed("orders", partitioning);
    table.updateProperties(properties, Set.of());
    job =
        Jobs.start(
            Jobs.withManualCheckpoints(tables.state()),
            env -> ThawSink.forRowData(feed.stream(env), tables.loader(table)).append());
  }

  private void upsert() {
    changes.feed(feed, 300);
    feed.awaitRead(job);
    Jobs.checkpoint(job);
    awaitRows(job, table, changes.rows(), "after a checkpoint");
  }

  private void assertSparkReadsTheModel() {
    assertThat(Replay.counts(orders.rows())).isEqualTo(changes.rows());
    // Spark prunes by our partition values and column bounds.
    assertThat(spark.sql("SELECT * FROM orders WHERE region = 'eu' AND id >= 200"))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(
            changes.rows().keySet().stream()
                .filter(row -> "eu".equals(row.get(1)) && (Long) row.get(0) >= 200)
                .toList());
  }
}
