package dev.thaw.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.sink.ThawSink;
import dev.thaw.flink.testing.Feed;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.OrderTables;
import dev.thaw.flink.testing.RandomOrders;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Replay;
import java.util.Map;
import java.util.Set;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
    table = tables.keyed("orders", partitioning);
    table.updateProperties(Map.of("format-version", version), Set.of());
    job =
        Jobs.start(
            Jobs.withManualCheckpoints(tables.state()),
            env -> ThawSink.forRowData(feed.stream(env), tables.loader(table)).append());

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
