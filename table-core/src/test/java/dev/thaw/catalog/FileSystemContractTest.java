package dev.thaw.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.StorageException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.io.Storage;
import dev.thaw.testing.Judge;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileSystemContractTest extends CatalogContract {
  private Path warehouse;
  private HadoopCatalog iceberg;

  @BeforeAll
  void open(@TempDir Path folder) {
    warehouse = folder;
    var hadoop = new org.apache.hadoop.conf.Configuration();
    hadoop.set("fs.file.impl", Judge.QuickFileSystem.class.getName());
    iceberg = new HadoopCatalog(hadoop, folder.toString());
  }

  @Override
  Map<String, String> options() {
    return Map.of("warehouse", warehouse.toString());
  }

  @Override
  org.apache.iceberg.catalog.Catalog iceberg() {
    return iceberg;
  }

  @Override
  void loseNextReply() {
    storage.after.set(
        () -> {
          throw new StorageException("create", "the next version", new IOException("no reply"));
        });
  }

  @Test
  void namesTheOtherCatalogsForWhatItCannotDo() {
    assertThatThrownBy(() -> catalog.renameTable(name, sibling("u")))
        .hasMessageContainingAll("JDBC", "REST");
    assertThatThrownBy(() -> catalog.registerTable(sibling("u"), "v1.metadata.json"))
        .hasMessageContainingAll("JDBC", "REST");
    assertThatThrownBy(() -> catalog.dropTable(name, false))
        .isInstanceOf(UnsupportedFeatureException.class);
    assertThat(catalog.tableExists(name)).isTrue();

    Catalog remote = Catalog.open(Map.of("warehouse", "store://bucket/lake"), Storage.local());
    assertThatThrownBy(() -> remote.createDatabase("db", Map.of()))
        .hasMessageContainingAll("atomic create", "JDBC", "REST");
  }
}
