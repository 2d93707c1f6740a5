package dev.thaw.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.AlreadyExistsException;
import dev.thaw.servers.RestServer;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** What holds in a JDBC catalog, on any database. */
abstract class JdbcContract extends MetastoreContract {
  private JdbcCatalog iceberg;

  static JdbcCatalog icebergAt(Map<String, String> options) {
    Map<String, String> all = new HashMap<>(options);
    all.put("io-impl", RestServer.LOCAL_FILES);
    JdbcCatalog opened = new JdbcCatalog();
    opened.initialize("lake", all);
    return opened;
  }

  @Override
  org.apache.iceberg.catalog.Catalog iceberg() {
    if (iceberg == null) {
      iceberg = icebergAt(options());
    }
    return iceberg;
  }

  @AfterAll
  void closeIceberg() {
    if (iceberg != null) {
      iceberg.close();
    }
  }

  @Test
  void seesOnlyTheTablesUnderItsOwnName() {
    assertThatThrownBy(() -> openWith("catalog-name", "other").loadTable(name))
        .hasMessageContaining("'catalog-name'='other'");
    assertThat(catalog.databaseExists(name.database().toUpperCase(Locale.ROOT))).isFalse();
  }

  @Test
  void givesANewTableItsOwnFolderAfterARename() {
    String location = table.location();
    catalog.renameTable(name, sibling("u"));

    assertThat(create(name, Warehouse.KEYED).location()).startsWith(location + "-");
  }

  @Test
  void letsOneOfTwoCreateATable() {
    beforeNextSwap(() -> create(sibling("u"), Warehouse.KEYED));

    assertThatThrownBy(() -> create(sibling("u"), Warehouse.KEYLESS))
        .isInstanceOf(AlreadyExistsException.class);
    assertThat(Warehouse.files(Path.of(catalog.loadTable(sibling("u")).location()))).hasSize(1);
  }
}
