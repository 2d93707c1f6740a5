package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.internal.TableAccess;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.servers.Loopback;
import dev.thaw.servers.Minio;
import dev.thaw.servers.RestServer;
import dev.thaw.table.Table;
import dev.thaw.testing.Servers;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class CatalogsAndS3Test {
  @TempDir Path folder;

  private static Cli.Run run(Map<String, String> catalog, String... args) {
    return Cli.start(
        "",
        false,
        Stream.concat(
                Stream.of(args),
                catalog.entrySet().stream()
                    .flatMap(
                        option ->
                            Stream.of("--catalog", option.getKey() + "=" + option.getValue())))
            .toArray(String[]::new));
  }

  @Test
  void everyCommandReachesATableOnS3() throws Exception {
    try (Minio minio = Servers.minio()) {
      Map<String, String> s3 = minio.catalogOptions(minio.port());
      Map<String, String> catalog = new HashMap<>(s3);
      catalog.putAll(
          Map.of(
              "catalog-type",
              "jdbc",
              "uri",
              "jdbc:sqlite:" + folder.resolve("catalog.db"),
              "warehouse",
              Minio.BUCKET));
      run(
              catalog,
              "sql",
              "-e",
              "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v STRING); INSERT INTO t VALUES (1,"
                  + " 'a')")
          .lines();
      Table table = Catalog.open(catalog, Storage.local()).loadTable(TableName.parse("t"));
      String first = Long.toString(table.currentSnapshot().orElseThrow().id());
      Cli.Run tail = run(catalog, "tail", "t", "--from", first, "--format", "json");
      String second = Cli.insert(table, Row.of(1, "b"));

      List<String> changes = tail.awaitLines(2);
      tail.interrupt();
      assertThat(changes)
          .hasSize(2)
          .isEqualTo(run(catalog, "diff", "t", first, second, "--format", "json").lines());
      assertThat(run(catalog, "log", "t", "--format", "json").lines()).hasSize(2);
      assertThat(run(catalog, "sql", "--format", "json", "-e", "SELECT * FROM t").lines())
          .containsExactly("{\"id\":1,\"v\":\"b\"}")
          .isEqualTo(run(catalog, "scan", "t", "--format", "json").lines())
          .isEqualTo(
              run(s3, "scan", TableAccess.handle(table).refreshVersion().file(), "--format", "json")
                  .lines());
      assertThat(run(Map.of(), "scan", table.location()).failure()).contains("s3.endpoint");
    }
  }

  @Test
  void showsNoSecretThatAStatementOrAnOptionHolds() throws Exception {
    try (RestServer server = new RestServer(Map.of("warehouse", folder.toString()))) {
      Map<String, String> rest =
          Map.of(
              "catalog-type",
              "rest",
              "uri",
              Loopback.url(server.port()),
              "credential",
              "flink:hunter2");
      String script =
          """
          SET 's3.secret-key' = 'hunter2';
          SET;
          SHOW CREATE CATALOG lake;
          DESCRIBE CATALOG EXTENDED lake;
          USE CATALOG default_catalog;
          CREATE TABLE t (id INT) WITH ('connector'='thaw', 'catalog-type'='jdbc', 'jdbc.password'='hunter2', 'uri'='jdbc:none://db?password=hunter2');
          SHOW CREATE TABLE t;
          SELECT * FROM t;
          """;
      for (String format : List.of("table", "json")) {
        Cli.Run run = run(rest, "sql", "--verbose", "--format", format, "-e", script);
        assertThat(run.failure()).contains("No JDBC driver").doesNotContain("hunter2");
        assertThat(run.out())
            .contains(
                "'credential' = '******'",
                "option:credential",
                "s3.secret-key",
                "'jdbc.password' = '******'",
                "password=******")
            .doesNotContain("hunter2");
      }
      assertThat(run(rest, "log", "none", "--verbose").failure())
          .contains("REST catalog")
          .doesNotContain("hunter2");
      assertThat(run(rest, "log", "none", "token=hunter2").failure()).doesNotContain("hunter2");
    }
  }
}
