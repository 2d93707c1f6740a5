package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.flink.common.internal.storage.FlinkStorage;
import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.S3Plugin;
import dev.thaw.row.Row;
import dev.thaw.servers.Minio;
import dev.thaw.servers.Relay;
import dev.thaw.table.Table;
import dev.thaw.testing.Servers;
import dev.thaw.testing.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job that reads and writes tables on MinIO through Flink's S3 plugin. */
@EnabledIfSystemProperty(named = "thaw.long", matches = "true")
class S3JobsTest extends SqlTestBase {
  @ParameterizedTest
  @ValueSource(strings = {"equality", "position"})
  void copiesAStreamWithoutListingAndAsksNothingWhileIdle(String deletes) throws Exception {
    try (Minio minio = Servers.minio();
        Relay relay = new Relay(minio.port())) {
      S3Plugin.load(minio, relay.port());
      try {
        copy(relay, deletes);
      } finally {
        S3Plugin.unload();
      }
    }
  }

  private void copy(Relay relay, String deletes) {
    String uri = "jdbc:sqlite:" + folder.resolve("catalog.db");
    session(Jobs.withManualCheckpoints(folder.resolve("checkpoints")));
    run(
        "CREATE CATALOG s3 WITH ('type'='thaw', 'catalog-type'='jdbc', 'uri'='"
            + uri
            + "', 'warehouse'='"
            + Minio.BUCKET
            + "')",
        "USE CATALOG s3",
        "CREATE TABLE orders (id BIGINT PRIMARY KEY NOT ENFORCED, v STRING) WITH"
            + " ('write.metadata.delete-after-commit.enabled'='false',"
            + " 'compaction.auto.enabled'='false', 'history.expire.auto.enabled'='false')",
        "CREATE TABLE copied WITH ('write.upsert.deletes'='" + deletes + "') LIKE orders");
    Catalog catalog =
        Catalog.open(
            Map.of("catalog-type", "jdbc", "uri", uri, "catalog-name", "s3"), new FlinkStorage());
    Table orders = catalog.loadTable(TableName.parse("orders"));
    Table copied = catalog.loadTable(TableName.parse("copied"));
    Warehouse.insert(orders, Row.of(1L, "a"), Row.of(2L, "b"));
    Warehouse.insert(copied, Row.of(2L, "stale"));
    relay.takeRequests();

    JobClient job =
        tables
            .executeSql(
                "INSERT INTO copied SELECT * FROM orders /*+ OPTIONS('streaming'='true',"
                    + " 'monitor-interval'='10ms') */")
            .getJobClient()
            .orElseThrow();
    awaitRows(job, copied, Row.of(1L, "a"), Row.of(2L, "b"));
    Warehouse.insert(orders, Row.of(1L, "new"), Row.of(3L, "c"));
    awaitRows(job, copied, Row.of(1L, "new"), Row.of(2L, "b"), Row.of(3L, "c"));
    Jobs.checkpoint(job);
    assertThat(relay.takeRequests())
        .isNotEmpty()
        .noneMatch(request -> request.matches("GET /lake/?(\\?.*)?|DELETE .*"));

    IntStream.range(0, 3).forEach(idle -> Jobs.checkpoint(job));
    assertThat(relay.takeRequests()).isEmpty();

    // The writer is handed the manifests and delete files of the last commit.
    Warehouse.insert(orders, Row.of(1L, "last"));
    List<String> requests = new ArrayList<>();
    Await.until(
        job,
        "the copy is committed",
        () -> {
          Jobs.checkpoint(job);
          requests.addAll(relay.takeRequests());
          return requests.stream().anyMatch(request -> request.matches("PUT .*/copied/.*json"));
        });
    assertThat(requests).noneMatch(request -> request.matches("GET .*/copied/.*(avro|parquet)"));
    awaitRows(job, copied, Row.of(1L, "last"), Row.of(2L, "b"), Row.of(3L, "c"));
    Jobs.cancel(job);
  }

  private static void awaitRows(JobClient job, Table table, Row... rows) {
    Await.until(
        job,
        "the copy is whole",
        () -> {
          Jobs.checkpoint(job);
          List<Row> found = Warehouse.rows(table);
          return found.size() == rows.length && found.containsAll(List.of(rows));
        });
  }
}
