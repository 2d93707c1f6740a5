package dev.thaw.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Row;
import dev.thaw.servers.Loopback;
import dev.thaw.servers.RestServer;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server runs over Iceberg's in-memory catalog, since its JDBC one splits levels at dots. */
class RestNamespacesTest {
  @Test
  void opensALevelWithADotInItsName(@TempDir Path folder) throws Exception {
    InMemoryCatalog backend = new InMemoryCatalog();
    try (RestServer server = new RestServer(backend, Map.of("warehouse", folder.toString()))) {
      backend.createNamespace(Namespace.of("example.com"));
      backend.createNamespace(Namespace.of("shop"));
      String uri = Loopback.url(server.port());
      Catalog catalog = Catalog.open(Map.of("catalog-type", "rest", "uri", uri), Storage.local());
      assertThat(catalog.listDatabases()).containsExactly("example.com", "shop");

      TableName name = new TableName("example.com", "t");
      catalog.createTable(
          name, Warehouse.KEYED, PartitionSpec.parse(Warehouse.KEYED, ""), Map.of());
      Warehouse.insert(catalog.loadTable(name), Row.of(1L, "a"));
      catalog.createDatabase("example.com.eu", Map.of());
      catalog.createDatabase("shop.eu", Map.of());

      assertThat(catalog.listTables("example.com")).containsExactly("t");
      assertThat(backend.tableExists(TableIdentifier.of(Namespace.of("example.com"), "t")))
          .isTrue();
      assertThat(backend.namespaceExists(Namespace.of("example.com", "eu"))).isTrue();
      assertThat(backend.namespaceExists(Namespace.of("shop", "eu"))).isTrue();
      assertThat(catalog.databaseExists("example.org")).isFalse();
      Map<String, String> based =
          Map.of("catalog-type", "rest", "uri", uri, "base-namespace", "example.com");
      assertThat(Catalog.open(based, Storage.local()).databaseExists("eu")).isTrue();
    }
  }
}
