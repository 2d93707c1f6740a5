package dev.thaw.elasticsearch;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.SharedCluster;
import dev.thaw.row.Row;
import dev.thaw.servers.Elasticsearch;
import dev.thaw.servers.ElasticsearchIndex;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A Thaw table {@code t} and an index {@code sink} for each test, with the columns id and v. */
@ExtendWith({SharedElasticsearch.class, SharedCluster.class})
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(300)
abstract class SinkTestBase {
  static final ObjectMapper JSON = new ObjectMapper();
  static final String COLUMNS = "id INT PRIMARY KEY NOT ENFORCED, v STRING NOT NULL";
  static final String STREAM =
      "SELECT * FROM t /*+ OPTIONS('streaming'='true', 'monitor-interval'='50 ms') */";

  Elasticsearch elasticsearch;
  Gateway gateway;
  ElasticsearchIndex index;
  TableEnvironment tables;
  Catalog catalog;
  Table table;

  /** The sink's, for a test to change before it writes. */
  Map<String, String> options;

  @BeforeAll
  void startGateway(Elasticsearch server, @TempDir Path folder) throws Exception {
    elasticsearch = server;
    gateway = new Gateway(server, folder);
  }

  @AfterAll
  void stopGateway() {
    if (gateway != null) {
      gateway.close();
    }
  }

  @BeforeEach
  void createTable(@TempDir Path folder) {
    gateway.intercept((body, real) -> real.apply(body));
    index = new ElasticsearchIndex(elasticsearch, UUID.randomUUID().toString());
    options =
        new HashMap<>(
            Map.of(
                "connector", "elasticsearch",
                "hosts", gateway.url(),
                "ca-file", gateway.certificate().toString(),
                "index", index.name(),
                "username", Elasticsearch.USER,
                "password", elasticsearch.password()));
    tables = TableEnvironment.create(Jobs.withManualCheckpoints(folder.resolve("checkpoints")));
    tables.executeSql(
        "CREATE CATALOG lake WITH ('type'='thaw', 'warehouse'='" + folder.resolve("lake") + "')");
    tables.executeSql("USE CATALOG lake");
    tables.executeSql("CREATE TABLE t (" + COLUMNS + ")");
    catalog = Catalog.open(folder.resolve("lake"));
    table = catalog.loadTable(TableName.parse("t"));
  }

  JobClient write(String query) {
    return write(COLUMNS, query);
  }

  JobClient write(String columns, String query) {
    tables.executeSql("DROP TEMPORARY TABLE IF EXISTS sink");
    tables.executeSql(
        options.entrySet().stream()
            .map(option -> "'%s'='%s'".formatted(option.getKey(), option.getValue()))
            .collect(
                Collectors.joining(
                    ", ", "CREATE TEMPORARY TABLE sink (" + columns + ") WITH (", ")")));
    return tables.executeSql("INSERT INTO sink " + query).getJobClient().orElseThrow();
  }

  /** The changes up to the current snapshot. */
  String history(String start) {
    return "SELECT * FROM t /*+ OPTIONS('streaming'='true', %s, 'end-snapshot-id'='%d') */"
        .formatted(start, table.currentSnapshot().orElseThrow().id());
  }

  String wholeHistory() {
    return history("'starting-strategy'='INCREMENTAL_FROM_EARLIEST_SNAPSHOT'");
  }

  long commit(Consumer<TableWriter> changes) {
    try (TableWriter writer = table.newWriter()) {
      changes.accept(writer);
      return writer.commit().orElseThrow().id();
    }
  }

  List<Row> indexed() {
    try {
      return index.documents().values().stream()
          .map(document -> Row.of(document.path("id").asInt(), document.path("v").asText()))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
