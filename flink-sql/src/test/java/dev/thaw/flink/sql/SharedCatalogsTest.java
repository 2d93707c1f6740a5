package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thaw.catalog.TableLoader;
import dev.thaw.catalog.TableName;
import dev.thaw.flink.sink.ThawSink;
import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.Feed;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.row.Row;
import dev.thaw.servers.Loopback;
import dev.thaw.servers.Relay;
import dev.thaw.servers.RestServer;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Logs;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** JDBC and REST catalogs from Flink SQL. */
class SharedCatalogsTest extends SqlTestBase {
  private static final String COMMIT = "^POST \\S+/tables/orders ";

  private RestServer server;
  private Relay relay;

  @BeforeEach
  void startServer() throws Exception {
    server = new RestServer(Map.of("warehouse", folder.resolve("rest").toString()));
    relay = new Relay(server.port());
  }

  @AfterEach
  void stopServer() throws Exception {
    relay.close();
    server.close();
  }

  private String rest() {
    return "'catalog-type'='rest', 'uri'='" + Loopback.url(relay.port()) + "'";
  }

  private List<Row> served(String database, String table) {
    org.apache.iceberg.Table judged =
        server.backend().loadTable(TableIdentifier.of(database, table));
    return Judge.rows(judged.schema(), IcebergGenerics.read(judged).build());
  }

  @Test
  void streamsBothWaysThroughARestCatalogThatFails() throws Exception {
    session(
        Jobs.restarting(
            Jobs.withCheckpointsEvery(Duration.ofMillis(200), folder.resolve("checkpoints"))));
    run(
        "CREATE CATALOG shared WITH ('type'='thaw', 'rest.client.max-retries'='0', " + rest() + ")",
        "USE CATALOG shared",
        "CREATE TABLE orders (id BIGINT, v STRING)",
        "CREATE TABLE copied (id BIGINT, v STRING)");
    Feed feed = new Feed(Warehouse.KEYLESS.struct());
    JobClient writer =
        Jobs.start(
            Jobs.restarting(
                Jobs.withCheckpointsEvery(Duration.ofMillis(200), folder.resolve("writer"))),
            job ->
                ThawSink.forRowData(
                        feed.stream(job),
                        TableLoader.fromCatalog(
                            Map.of(
                                "catalog-type",
                                "rest",
                                "uri",
                                Loopback.url(relay.port()),
                                "rest.client.max-retries",
                                "0"),
                            TableName.parse("orders")))
                    .append());
    JobClient reader =
        tables
            .executeSql(
                "INSERT INTO copied SELECT * FROM orders /*+ OPTIONS('streaming'='true',"
                    + " 'append-only'='true', 'consumer-id'='copy', 'monitor-interval'='100ms') */")
            .getJobClient()
            .orElseThrow();

    List<Row> expected = new ArrayList<>();
    for (Relay.Fault fault :
        List.of(
            Relay.Fault.NONE, Relay.Fault.LOSE_REPLY, Relay.Fault.LOSE_REQUEST, Relay.Fault.BUSY)) {
      // The look that follows fails too, so a job restarts.
      relay.failNext(COMMIT, fault, () -> relay.failNext("^GET \\S+/tables/orders ", fault));
      expected.add(Row.of((long) expected.size(), fault.name()));
      feed.insert(expected.size() - 1L, fault.name());
      Await.until(
          reader,
          "the copy",
          () -> relay.hasStruck() && served("default", "copied").size() >= expected.size());
    }
    feed.end();
    Await.success(writer);
    Jobs.cancel(reader);

    assertThat(served("default", "orders")).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(served("default", "copied")).containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void createsAConnectorTableInARestCatalog() {
    batchSession();
    run(
        "CREATE TEMPORARY TABLE t (place ROW<city STRING, tags ARRAY<STRING>>, id BIGINT, PRIMARY"
            + " KEY (id) NOT ENFORCED) WITH ('connector'='thaw', 'catalog-database'='db',"
            + " 'token'='hunter2', 'header.X-Key'='hunter2', "
            + rest()
            + ")",
        "INSERT INTO t SELECT ROW('Oslo', ARRAY['cold']), 1");

    assertThat(served("db", "t")).containsExactly(Row.of(Row.of("Oslo", List.of("cold")), 1L));
    assertThat(query("SELECT place.city FROM t")).containsExactly("+I[Oslo]");
    assertThat(server.backend().loadTable(TableIdentifier.of("db", "t")).properties().toString())
        .doesNotContain("hunter2");
  }

  @Test
  void renamesUnregistersRegistersAndDropsInAJdbcCatalog() {
    batchSession();
    Path files = folder.resolve("files");
    run(
        "CREATE CATALOG shared WITH ('type'='thaw', 'catalog-type'='jdbc', 'uri'='jdbc:sqlite:"
            + folder.resolve("catalog.db")
            + "', 'warehouse'='"
            + files
            + "')",
        "USE CATALOG shared",
        "CREATE DATABASE other",
        "CREATE TABLE t (id INT)",
        "INSERT INTO t VALUES (1), (2)",
        "ALTER TABLE t RENAME TO u",
        "CALL sys.rename_table('u', 'other.v')");
    Object metadata = collect("CALL sys.unregister_table('other.v')").get(0).getField(0);
    assertThat(query("SHOW TABLES IN other")).isEmpty();

    assertThat(
            collect(
                    "CALL sys.register_table(`table` => 'back', metadata_file => '"
                        + metadata
                        + "')")
                .get(0)
                .getField(1))
        .isEqualTo(2L);
    assertThat(query("SELECT id FROM back")).containsExactlyInAnyOrder("+I[1]", "+I[2]");
    run("DROP TABLE back");
    assertThat(Warehouse.files(files)).isEmpty();
  }

  @Test
  void keepsASecretOutOfPlansLogsAndErrors() throws IOException {
    batchSession();
    String secret = "'credential'='flink:hunter2', ";
    String url = "'catalog-type'='jdbc', 'uri'='jdbc:none://db?password=hunter2'";
    try (Logs logs = new Logs("dev.thaw", "org.apache.flink")) {
      run(
          "CREATE CATALOG shared WITH ('type'='thaw', " + secret + rest() + ")",
          "CREATE TABLE shared.`default`.t (id INT)",
          "CREATE TEMPORARY TABLE misspelt (id INT) WITH ('connector'='thaw', 'stremaing'='true', "
              + secret
              + rest()
              + ")",
          "CREATE TEMPORARY TABLE driverless (id INT) WITH ('connector'='thaw', " + url + ")");
      String copy = "INSERT INTO shared.`default`.t SELECT * FROM shared.`default`.t";
      run(copy);
      assertThat(
              tables.explainSql(copy, ExplainDetail.JSON_EXECUTION_PLAN)
                  + tables.compilePlanSql(copy).asJsonString()
                  + showCreate("shared.`default`.t"))
          .doesNotContain("hunter2");

      Map.of(
              "CREATE CATALOG bad WITH ('type'='thaw', 'scopes'='all', " + secret + rest() + ")",
              "The nearest is 'scope'",
              "CREATE CATALOG bad WITH ('type'='thaw', " + url + ")",
              "No JDBC driver",
              "SELECT * FROM misspelt",
              "The nearest is 'streaming'",
              "INSERT INTO driverless VALUES (1)",
              "No JDBC driver")
          .forEach(
              (statement, cause) ->
                  assertThat(Logs.traceOf(catchThrowable(() -> run(statement))))
                      .contains(cause)
                      .doesNotContain("hunter2"));
      assertThat(logs.text()).contains("switched from").doesNotContain("hunter2");
    }
  }

  @Test
  void showsAReferenceInPlaceOfItsSecret() throws IOException {
    batchSession();
    String options =
        "'credential'='${file:"
            + Files.writeString(folder.resolve("credential"), "flink:hunter2")
            + "}', "
            + rest();
    run(
        "CREATE CATALOG shared WITH ('type'='thaw', " + options + ")",
        "CREATE TABLE shared.`default`.t (id INT)",
        "USE CATALOG default_catalog",
        "CREATE TABLE t (id INT) WITH ('connector'='thaw', 'catalog-database'='default', "
            + options
            + ")");

    for (String shown :
        List.of(
            query("SHOW CREATE CATALOG shared").toString(),
            query("DESCRIBE CATALOG EXTENDED shared").toString(),
            showCreate("t"),
            tables.compilePlanSql("INSERT INTO t SELECT * FROM t").asJsonString())) {
      assertThat(shown).contains("${file:").doesNotContain("hunter2");
    }
  }

  @Test
  void refusesOptionsForS3ThatWouldHaveNoEffect() {
    assertRefused(
            "CREATE CATALOG bad WITH ('type'='thaw', 's3.endpoint'='"
                + Loopback.url(relay.port())
                + "', "
                + rest()
                + ")")
        .contains("config.yaml");
  }
}
