package dev.thaw.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.CatalogException;
import dev.thaw.error.CommitUnknownException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.FolderStore;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OtherTables;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A commit succeeds, sees another writer's unchecked expiry, and then cannot reach the catalog. */
class FailedExpiryCheckTest {
  @ParameterizedTest
  @ValueSource(strings = {"data", "deletes", "manifests"})
  void maintenanceKeepsTheFilesThatItCommitted(String rewritten, @TempDir Path folder) {
    Table table = Warehouse.newTable(folder, Warehouse.KEYED, "");
    Warehouse.insert(table, Row.of(1L, "old"), Row.of(2L, "b"));
    Warehouse.insert(table, Row.of(1L, "a"));
    Table failing = failingAfterOneCommit(table);

    assertThatThrownBy(
            () -> {
              switch (rewritten) {
                case "data" ->
                    failing.compaction().newRewrite().option("rewrite-all", "true").commit();
                case "deletes" -> failing.compaction().convertEqualityDeletes();
                default -> failing.cleanup().rewriteManifests();
              }
            })
        .isInstanceOf(CommitUnknownException.class)
        .hasMessageContaining("was committed");

    assertThat(table.snapshots()).hasSize(3);
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(Row.of(1L, "a"), Row.of(2L, "b"));
  }

  private static Table failingAfterOneCommit(Table table) {
    FolderStore folder = new FolderStore(Storage.local(), table.location());
    MetadataStore store =
        new MetadataStore() {
          private boolean reachable = true;

          @Override
          public Version load(Version known) {
            if (!reachable) {
              throw new CatalogException("The catalog gave no answer.");
            }
            return folder.load(known);
          }

          /** Returns a later version, as a REST catalog does after a repeated request. */
          @Override
          public Version swap(Version base, TableMetadata next) {
            reachable = false;
            return folder.swap(
                folder.swap(base, next),
                next.withProperties(Map.of("thaw.unchecked-expiry", "{}")));
          }
        };
    return TableAccess.table(
        new TableHandle("t", store, Storage.local(), folder.load(null), OtherTables.NONE));
  }
}
