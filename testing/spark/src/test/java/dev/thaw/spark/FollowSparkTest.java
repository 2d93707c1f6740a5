package dev.thaw.spark;

import static dev.thaw.spark.SparkOrders.Mode.COPY_ON_WRITE;
import static dev.thaw.spark.SparkOrders.Mode.MERGE_ON_READ;
import static dev.thaw.spark.SparkOrders.RowKey.DECLARED_BY_READER;
import static dev.thaw.spark.SparkOrders.RowKey.IDENTIFIER_FIELDS;
import static dev.thaw.spark.SparkOrders.RowKey.NONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.thaw.flink.testing.Jobs;
import dev.thaw.row.Row;
import dev.thaw.spark.SparkOrders.Mode;
import dev.thaw.spark.SparkOrders.RowKey;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Replay;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Spark changes a table while a SQL stream follows it into a keyed copy and an aggregation. */
class FollowSparkTest extends SparkTestBase {
  private static final String TOTALS =
      """
      SELECT COALESCE(region, 'none'), COUNT(*), SUM(id), SUM(CAST(amount AS BIGINT)), MAX(amount)
      FROM %s GROUP BY COALESCE(region, 'none')
      """;

  private final Map<String, Map<Row, Long>> answers = new HashMap<>();
  private JobClient job;
  private boolean keyed;

  static Stream<Arguments> tables() {
    if (!Boolean.getBoolean("thaw.long")) {
      return Stream.of(
          arguments(COPY_ON_WRITE, 2, IDENTIFIER_FIELDS, false),
          arguments(COPY_ON_WRITE, 3, DECLARED_BY_READER, true),
          arguments(MERGE_ON_READ, 2, DECLARED_BY_READER, false),
          arguments(MERGE_ON_READ, 3, IDENTIFIER_FIELDS, true),
          arguments(COPY_ON_WRITE, 3, NONE, false),
          arguments(MERGE_ON_READ, 2, NONE, true));
    }
    Stream.Builder<Arguments> all = Stream.builder();
    for (Mode mode : Mode.values()) {
      for (RowKey key : RowKey.values()) {
        for (int version : List.of(2, 3)) {
          all.add(arguments(mode, version, key, false)).add(arguments(mode, version, key, true));
        }
      }
    }
    return all.build();
  }

  @ParameterizedTest(name = "{0}, v{1}, key {2}, partitioned {3}")
  @MethodSource("tables")
  void aStreamKeepsToSparksAnswers(Mode mode, int version, RowKey key, boolean partitioned) {
    orders.create(mode, version, key, partitioned);
    follow(key);
    awaitSparksAnswers("at the start");

    orders.merge(300, 800);
    long merged = currentSnapshotId();
    assertThat(spark.sql("SELECT DISTINCT file_format FROM db.orders.delete_files"))
        .isEqualTo(
            mode == COPY_ON_WRITE
                ? List.of()
                : List.of(Row.of(version == 2 ? "PARQUET" : "PUFFIN")));
    awaitSparksAnswers("after MERGE");

    spark.sql("UPDATE orders SET region = 'us', amount = amount + 1 WHERE id % 7 = 0");
    spark.sql("DELETE FROM orders WHERE amount % 11 = 0");
    // A whole group goes, and in a partitioned table whole files.
    spark.sql("DELETE FROM orders WHERE region = 'asia'");
    awaitSparksAnswers("after UPDATE and DELETE");

    spark.sql(
        "CALL system.rewrite_position_delete_files(table => 'db.orders', options =>"
            + " map('rewrite-all', 'true'))");
    spark.sql("CALL system.rewrite_manifests('db.orders')");
    orders.compact();
    orders.merge(1, 900);
    awaitSparksAnswers("after compaction and another MERGE");

    spark.sql("CALL system.rollback_to_snapshot('db.orders', %dL)", merged);
    awaitSparksAnswers("after the rollback");

    spark.sql("UPDATE orders SET amount = NULL WHERE id % 9 = 0");
    awaitSparksAnswers("at the end");

    Jobs.stop(job, tables.state());
    answers.forEach(
        (name, rows) ->
            assertThat(Replay.counts(Judge.rows(table(name)))).as(name).isEqualTo(rows));
  }

  private void follow(RowKey key) {
    keyed = key != NONE;
    TableEnvironment flink =
        FlinkSql.on(
            new StreamExecutionEnvironment(FlinkSql.checkpointing(tables.state(), 3)), warehouse);
    String stream =
        "orders /*+ OPTIONS('streaming'='true', 'monitor-interval'='100ms'%s) */"
            .formatted(key == DECLARED_BY_READER ? ", 'key-columns'='id'" : "");
    flink.executeSql(
        """
        CREATE TABLE totals (
          region STRING PRIMARY KEY NOT ENFORCED, n BIGINT, ids BIGINT, total BIGINT, highest INT)
        """);
    StatementSet inserts =
        flink.createStatementSet().addInsertSql("INSERT INTO totals " + TOTALS.formatted(stream));
    if (keyed) {
      tables.keyed("mirror", "");
      inserts.addInsertSql("INSERT INTO mirror SELECT * FROM " + stream);
    }
    job = inserts.execute().getJobClient().orElseThrow();
  }

  private void awaitSparksAnswers(String when) {
    Map<Row, Long> totals = Replay.counts(spark.sql(TOTALS, "orders"));
    assertThat(answers.put("totals", totals)).as("the totals before").isNotEqualTo(totals);
    if (keyed) {
      answers.put("mirror", Replay.counts(orders.rows()));
    }
    answers.forEach((name, rows) -> awaitRows(job, table(name), rows, when));
  }
}
