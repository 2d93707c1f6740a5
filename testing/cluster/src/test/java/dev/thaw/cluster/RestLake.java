package dev.thaw.cluster;

import dev.thaw.row.Row;
import dev.thaw.servers.Loopback;
import dev.thaw.servers.Relay;
import dev.thaw.servers.RestServer;
import dev.thaw.servers.flink.SqlClient;
import dev.thaw.testing.Judge;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;

/** A REST catalog that can be cut off, and its tables as Iceberg's library reads them. */
final class RestLake implements AutoCloseable {
  private final RestServer server;
  final Relay relay;

  RestLake(Path warehouse) throws Exception {
    server = new RestServer(Map.of("warehouse", warehouse.toString()));
    relay = new Relay(server.port());
  }

  void useIn(SqlClient sql) throws IOException {
    sql.run(
        "CREATE CATALOG lake WITH ('type'='thaw', 'catalog-type'='rest', 'uri'='%s')"
            .formatted(Loopback.url(relay.port())));
    sql.run("CREATE DATABASE lake.db");
    sql.run("USE lake.db");
  }

  org.apache.iceberg.Table table(String name) {
    return server.backend().loadTable(TableIdentifier.of("db", name));
  }

  List<Row> rows(String name) {
    org.apache.iceberg.Table table = table(name);
    return Judge.rows(table.schema(), IcebergGenerics.read(table).build());
  }

  @Override
  public void close() throws Exception {
    try (server) {
      relay.close();
    }
  }
}
