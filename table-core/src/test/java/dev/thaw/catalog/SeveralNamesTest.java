package dev.thaw.catalog;

import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.files;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.store.Registrations;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Edits;
import dev.thaw.testing.TestClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clean-up of a table that is registered in a second catalog. */
class SeveralNamesTest {
  private static final TableName NAME = new TableName("db", "t");
  private static final Row A = Row.of(1L, "a");
  private static final Row B = Row.of(2L, "b");

  @TempDir Path folder;

  private Catalog open(String kind) {
    String warehouse = folder.resolve("lake").toString();
    Catalog catalog =
        Catalog.open(
            kind.equals("hadoop")
                ? Map.of("warehouse", warehouse)
                : Map.of(
                    "catalog-type",
                    "jdbc",
                    "uri",
                    "jdbc:sqlite:" + folder.resolve(kind),
                    "warehouse",
                    warehouse),
            Storage.local());
    if (!catalog.databaseExists("db")) {
      catalog.createDatabase("db", Map.of());
    }
    return catalog;
  }

  private String create(Catalog catalog) {
    Table table = catalog.createTable(NAME, KEYLESS, PartitionSpec.unpartitioned(), Map.of());
    insert(table, A);
    return Edits.metadataFile(table).toString();
  }

  /** Replaces the rows often enough to turn over the metadata log, and then expires the past. */
  static void replaceAndExpire(Table table) {
    for (int i = 0; i < 4; i++) {
      table.edit().delete(Filter.all());
      insert(table, B);
    }
    table.cleanup().newExpiry().olderThan(Instant.now().plusSeconds(60)).commit();
  }

  static void removeOrphans(Table table) {
    TestClock.of(table).advance(Duration.ofDays(100));
    table.cleanup().newOrphanSearch().remove();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hadoop", "first.db"})
  void theNewNameLeavesTheFilesOfTheOld(String kind) {
    String file = create(open(kind));
    Table registered = open("second.db").registerTable(NAME, file);
    replaceAndExpire(registered);
    removeOrphans(registered);
    open("second.db").dropTable(NAME);

    assertThat(rows(open(kind).loadTable(NAME))).containsExactly(A);
    assertThat(files(folder.resolve("lake/db/t/data"))).hasSize(1);
    open(kind).dropTable(NAME);
    assertThat(files(folder.resolve("lake"))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hadoop", "first.db"})
  void theOldNameLeavesTheFilesOfTheNew(String kind) {
    Catalog first = open(kind);
    open("second.db").registerTable(NAME, create(first));
    replaceAndExpire(first.loadTable(NAME));
    if (kind.equals("hadoop")) {
      assertThatThrownBy(() -> first.dropTable(NAME)).hasMessageContaining("another catalog");
    } else {
      removeOrphans(first.loadTable(NAME));
      first.dropTable(NAME);
    }

    assertThat(rows(open("second.db").loadTable(NAME))).containsExactly(A);
  }

  @Test
  void oneNameLeavesTheArchiveOfTheOther() {
    Catalog first = open("first.db");
    create(first);
    Table table = first.loadTable(NAME);
    long archived = table.currentSnapshot().orElseThrow().id();
    table.alter().setProperty("history.expire.auto.max-snapshots", "1").commit();
    table.edit().delete(Filter.all());
    TestClock.of(table).advance(Duration.ofHours(2));
    assertThat(table.cleanup().applyRetention().snapshots()).isEqualTo(1);
    Table second = open("second.db").registerTable(NAME, Edits.metadataFile(table).toString());

    table.cleanup().newExpiry().olderThan(Instant.now().plus(Duration.ofDays(1))).commit();
    removeOrphans(table);

    assertThatThrownBy(() -> table.newScan(archived)).hasMessageContaining("has expired");
    assertThat(second.newScan(archived).rows()).containsExactly(A);
  }

  @Test
  void aTableThatWasUnregisteredFirstHasOneName() {
    String file = create(open("first.db"));
    open("first.db").dropTable(NAME, false);
    Table table = open("second.db").registerTable(NAME, file);
    assertThat(Edits.metadataFile(table)).hasToString(file);
    replaceAndExpire(table);

    assertThat(files(folder.resolve("lake/db/t/data"))).hasSize(1);
    open("second.db").dropTable(NAME);
    assertThat(files(folder.resolve("lake"))).isEmpty();
  }

  @Test
  void aCommitThatFailedKeepsNoFile() throws IOException {
    Catalog catalog = open("first.db");
    Path file = Path.of(create(catalog));
    String catalogId = TableAccess.handle(catalog.loadTable(NAME)).otherTables().catalogId();
    Path failed =
        Files.copy(file, file.resolveSibling(Registrations.fileName(2, catalogId, false)));
    replaceAndExpire(catalog.loadTable(NAME));
    assertThat(files(folder.resolve("lake/db/t/data"))).hasSize(1);

    removeOrphans(catalog.loadTable(NAME));
    assertThat(failed).doesNotExist();
  }
}
