package dev.thaw.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.StorageException;
import dev.thaw.error.ThawException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.TableAccess;
import dev.thaw.io.Storage;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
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
  void noWriterCommitsToATableThatAConditionalDropHasSealed() {
    storage.after.set(
        () -> {
          assertThatThrownBy(() -> Warehouse.insert(rival, A)).isInstanceOf(ThawException.class);
          assertThatThrownBy(() -> judged(name).newAppend().commit())
              .isInstanceOf(RuntimeException.class);
        });

    dropIf(last -> true);

    assertThat(storage.after).hasValue(null);
    assertThat(catalog.tableExists(name)).isFalse();
  }

  @Test
  void aConditionalDropDoesNotSealATableThatIsCreatedAgainAtTheLastMoment() {
    String uuid = TableAccess.handle(table).metadata().uuid();
    beforeNextSwap(
        () -> {
          catalog.dropTable(name);
          create(name, Warehouse.KEYLESS);
        });

    dropIf(last -> uuid.equals(last.metadata().uuid()));

    Warehouse.insert(catalog.loadTable(name), A);
    assertRows(name, A);
  }

  @Test
  void aConditionalDropThatIsRefusedLeavesTheTableUsable() {
    table.updateProperties(Map.of("gc.enabled", "false"), Set.of());

    assertThatThrownBy(() -> dropIf(last -> true)).hasMessageContaining("gc.enabled");

    Warehouse.insert(rival, A);
    assertRows(name, A);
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
