package dev.thaw.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.AlreadyExistsException;
import dev.thaw.error.NotFoundException;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.table.Table;
import dev.thaw.testing.IcebergValues;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With version 0 of the catalog's schema. */
class SqliteCatalogTest extends JdbcContract {
  private Path folder;

  @BeforeAll
  void keep(@TempDir Path temporary) {
    folder = temporary;
  }

  private static Map<String, String> optionsIn(Path folder) {
    return Map.of(
        "catalog-type",
        "jdbc",
        "uri",
        "jdbc:sqlite:" + folder.resolve("catalog.db"),
        "jdbc.synchronous",
        "OFF",
        "warehouse",
        folder.resolve("warehouse").toString());
  }

  @Override
  Map<String, String> options() {
    return optionsIn(folder);
  }

  @Override
  void loseNextReply() {
    Assumptions.abort("SQLite runs in the process, so it has no replies to lose.");
  }

  @Test
  void goesOnWhenIcebergRaisesTheSchemaAndAddsAView(@TempDir Path own) {
    Map<String, String> options = new HashMap<>(optionsIn(own));
    try (JdbcCatalog first = icebergAt(options)) {
      first.createTable(TableIdentifier.of("db", "t"), IcebergValues.toIceberg(Warehouse.KEYED));
    }
    Catalog ours = Catalog.open(options, Storage.local());
    Table running = ours.loadTable(new TableName("db", "t"));
    options.put("jdbc.schema-version", "V1");

    try (JdbcCatalog theirs = icebergAt(options)) {
      theirs
          .buildView(TableIdentifier.of("db", "view"))
          .withSchema(IcebergValues.toIceberg(Warehouse.KEYLESS))
          .withDefaultNamespace(Namespace.of("db"))
          .withQuery("spark", "SELECT * FROM t")
          .create();
      Warehouse.insert(running, A);
      ours.createTable(
          new TableName("db", "u"), Warehouse.KEYED, PartitionSpec.unpartitioned(), Map.of());

      assertThat(ours.listTables("db")).containsExactly("t", "u");
      assertThat(theirs.listTables(Namespace.of("db"))).hasSize(2);
      assertThatThrownBy(() -> ours.dropTable(new TableName("db", "view"), false))
          .isInstanceOf(NotFoundException.class);
      assertThatThrownBy(
              () -> ours.renameTable(new TableName("db", "u"), new TableName("db", "view")))
          .isInstanceOf(AlreadyExistsException.class);
    }
  }

  @Test
  void refusesOptionsThatCannotWork() {
    assertThatThrownBy(() -> openWith("uri", "jdbc:sqlite::memory:"))
        .hasMessageContaining("a file");
    assertThatThrownBy(() -> openWith("uri", "jdbc:none:db;password=hunter2"))
        .hasMessageContaining("No JDBC driver")
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(() -> openWith("token", "hunter2"))
        .hasMessageContaining("'rest'")
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(() -> openWith("jdbc.schema-version", "V2"))
        .hasMessageContaining("'V0' or 'V1'");
    assertThatThrownBy(() -> openWith("catalog-impl", "org.apache.iceberg.rest.RESTCatalog"))
        .hasMessageContaining("disagree");
    assertThat(openWith("catalog-impl", "org.apache.iceberg.jdbc.JdbcCatalog").tableExists(name))
        .isTrue();
  }
}
