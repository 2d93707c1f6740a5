package dev.thaw.catalog;

import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.servers.Loopback;
import dev.thaw.servers.Relay;
import dev.thaw.servers.RestServer;
import dev.thaw.table.Table;
import dev.thaw.testing.Warehouse;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Iceberg's REST server, with Iceberg's client on it and Thaw behind a relay. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class RestTestBase {
  final RESTCatalog iceberg = new RESTCatalog();
  RestServer server;
  Relay relay;
  TableName name;
  private int tables;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    server = new RestServer(Map.of("warehouse", folder.toString()), this::gateway);
    relay = new Relay(server.port());
    iceberg.initialize(
        "judge",
        Map.of(
            "uri",
            Loopback.url(server.port()),
            "io-impl",
            RestServer.LOCAL_FILES,
            "rest-metrics-reporting-enabled",
            "false"));
    open(Map.of()).createDatabase("db", Map.of());
  }

  @AfterAll
  void stop() throws Exception {
    iceberg.close();
    relay.close();
    server.close();
  }

  /** What each request passes first. */
  void gateway(ServletRequest request, ServletResponse response, FilterChain rest)
      throws IOException, ServletException {
    rest.doFilter(request, response);
  }

  final Catalog open(Map<String, String> more) {
    Map<String, String> options = new HashMap<>(more);
    options.putAll(Map.of("catalog-type", "rest", "uri", Loopback.url(relay.port())));
    return Catalog.open(options, Storage.local());
  }

  final Table newTable(Map<String, String> properties) {
    name = new TableName("db", "t" + tables++);
    return open(Map.of())
        .createTable(name, Warehouse.KEYED, PartitionSpec.parse(Warehouse.KEYED, ""), properties);
  }
}
