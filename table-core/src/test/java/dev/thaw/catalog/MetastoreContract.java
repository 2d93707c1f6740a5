package dev.thaw.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.AlreadyExistsException;
import dev.thaw.error.NotFoundException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Row;
import dev.thaw.table.Cleanup;
import dev.thaw.table.Table;
import dev.thaw.testing.Edits;
import dev.thaw.testing.IcebergValues;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Residue;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What JDBC and REST catalogs add to the contract. */
abstract class MetastoreContract extends CatalogContract {
  Catalog openWith(String... keysAndValues) {
    Map<String, String> options = new HashMap<>(options());
    for (int i = 0; i < keysAndValues.length; i += 2) {
      options.put(keysAndValues[i], keysAndValues[i + 1]);
    }
    return Catalog.open(options, Storage.local());
  }

  @Test
  void writesATableThatIcebergCreated() {
    iceberg()
        .createTable(
            TableIdentifier.of(name.database(), "theirs"),
            IcebergValues.toIceberg(Warehouse.KEYED));
    Warehouse.insert(catalog.loadTable(sibling("theirs")), A);

    assertRows(sibling("theirs"), A);
    assertThat(iceberg().listTables(Namespace.of(name.database())))
        .extracting(TableIdentifier::name)
        .containsExactlyInAnyOrderElementsOf(catalog.listTables(name.database()));
  }

  @Test
  void aConditionalDropThatIsRefusedLeavesTheTableUsable() {
    iceberg()
        .registerTable(
            TableIdentifier.of(name.database(), "alias"),
            TableAccess.handle(table).version().file());

    assertThatThrownBy(() -> dropIf(last -> true)).hasMessageContaining("alias");

    Warehouse.insert(rival, A);
    assertRows(name, A);
  }

  @Test
  void erasesFromEveryVersionOfTheMetadata() {
    Filter secret = Filter.equal("v", "secret");
    table.edit().overwrite(secret, List.of(Row.of(9L, "secret")));
    Warehouse.insert(table, A);
    table.refs().newTag("audit").create();
    assertThat(table.cleanup().newErasure(secret).force(true).commit().tags())
        .containsExactly("audit");
    assertThat(Residue.of("secret", Locations.toPath(table.location()))).isEmpty();
    Warehouse.insert(rival, B);
    assertRows(name, A, B);
  }

  @Test
  void doesNotClaimToEraseWhatASecondNameOfTheTableNeeds() {
    Warehouse.insert(table, A, B);
    iceberg()
        .registerTable(
            TableIdentifier.of(name.database(), "alias"),
            TableAccess.handle(table).refreshVersion().file());
    // A REST server would delete the second name's metadata file.
    table.updateProperties(
        Map.of("gc.orphan-files.min-age-ms", "0"),
        Set.of("write.metadata.delete-after-commit.enabled"));
    for (int run = 0; run < 2; run++) {
      assertThatThrownBy(table.cleanup().newErasure(Filter.equal("id", 1L)).force(true)::commit)
          .hasMessageContainingAll("may still be in the files", ".parquet");
    }
    assertRows(name, B);
    assertRows(sibling("alias"), A, B);
  }

  @Test
  void reachesNestedNamespaces() {
    Catalog below = openWith("base-namespace", name.database());
    below.createDatabase("inner", Map.of("owner", "us"));
    below.createTable(
        new TableName("inner", "deep"), Warehouse.KEYED, PartitionSpec.unpartitioned(), Map.of());

    assertThat(below.listDatabases()).containsExactly("inner");
    assertThat(catalog.listDatabases())
        .contains(name.database())
        .noneMatch(database -> database.contains("inner"));
    assertThat(catalog.listTables(name.database() + ".inner")).containsExactly("deep");
    assertThat(iceberg().tableExists(TableIdentifier.of(name.database(), "inner", "deep")))
        .isTrue();
    assertThat(
            ((SupportsNamespaces) iceberg())
                .loadNamespaceMetadata(Namespace.of(name.database(), "inner")))
        .containsEntry("owner", "us");
  }

  @Test
  void renamesATableAndPurgesItsSuccessorAlone() {
    Warehouse.insert(table, A);
    TableName renamed = new TableName(name.database() + "_new", "u");
    assertThatThrownBy(() -> catalog.renameTable(name, renamed))
        .isInstanceOf(NotFoundException.class);
    catalog.createDatabase(renamed.database(), Map.of());
    catalog.renameTable(name, renamed);

    assertThatThrownBy(table::snapshots).hasMessageContaining("renamed");
    Warehouse.insert(create(name, Warehouse.KEYLESS), B);
    assertThatThrownBy(() -> catalog.renameTable(name, renamed))
        .isInstanceOf(AlreadyExistsException.class);
    catalog.dropTable(name);
    assertRows(renamed, A);
  }

  @Test
  void registersATableThatWasDroppedWithoutItsFiles() {
    Warehouse.insert(table, A);
    String file = TableAccess.handle(table).refreshVersion().file();
    assertThatThrownBy(() -> catalog.registerTable(name, file))
        .isInstanceOf(AlreadyExistsException.class);
    catalog.dropTable(name, false);
    assertThat(catalog.tableExists(name)).isFalse();

    Warehouse.insert(catalog.registerTable(sibling("back"), file), B);
    assertRows(sibling("back"), A, B);
  }

  @Test
  void registersATableOfTheFileSystemCatalog(@TempDir Path folder) {
    Table old = Warehouse.newTable(folder, Warehouse.KEYLESS, "");
    Warehouse.insert(old, A);
    Warehouse.insert(
        catalog.registerTable(sibling("moved"), TableAccess.handle(old).refreshVersion().file()),
        B);

    assertRows(sibling("moved"), A, B);
  }

  @Test
  void refusesToPurgeATableThatHasASecondName() {
    Warehouse.insert(table, A);
    catalog.registerTable(sibling("twin"), TableAccess.handle(table).refreshVersion().file());

    assertThatThrownBy(() -> catalog.dropTable(sibling("twin")))
        .hasMessageContainingAll(name.toString(), "unregister_table");
    assertRows(name, A);
    catalog.dropTable(sibling("twin"), false);
    Path folder = Path.of(table.location());
    catalog.dropTable(name);
    assertThat(Warehouse.files(folder)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void cleanUpUnderOneNameLeavesTheFilesOfTheOther(boolean underNewName) {
    Warehouse.insert(table, A);
    Table twin =
        catalog.registerTable(sibling("twin"), TableAccess.handle(table).refreshVersion().file());
    SeveralNamesTest.replaceAndExpire(underNewName ? twin : table);
    SeveralNamesTest.removeOrphans(underNewName ? twin : table);

    assertRows(underNewName ? name : sibling("twin"), A);
  }

  /** Iceberg registers the very same metadata file, so only the catalog knows of the name. */
  @Test
  void cleanUpLeavesTheFilesOfAnIdleNameThatIcebergRegistered() {
    // A REST server would delete the shared metadata file by itself.
    boolean thawDeletes = !options().containsValue("rest");
    table.updateProperties(
        Map.of("write.metadata.delete-after-commit.enabled", Boolean.toString(thawDeletes)),
        Set.of());
    Warehouse.insert(table, A);
    iceberg()
        .registerTable(
            TableIdentifier.of(name.database(), "twin"), Edits.metadataFile(table).toString());

    SeveralNamesTest.replaceAndExpire(table);
    SeveralNamesTest.removeOrphans(table);

    assertRows(sibling("twin"), A);
  }

  /** A sink remembers which names were other tables', since a catalog may have thousands. */
  @Test
  void aLongRunningCleanUpNoticesThatAnotherTablesNameHasBecomeItsOwn() {
    table.updateProperties(Map.of("write.metadata.delete-after-commit.enabled", "false"), Set.of());
    create(sibling("twin"), Warehouse.KEYED);
    Cleanup cleanup = table.cleanup();
    Warehouse.insert(table, C);
    table.edit().truncate();
    Warehouse.insert(table, A);
    cleanup.newExpiry().olderThan(Instant.now().plusSeconds(60)).commit();
    catalog.dropTable(sibling("twin"));
    iceberg()
        .registerTable(
            TableIdentifier.of(name.database(), "twin"), Edits.metadataFile(table).toString());

    table.edit().truncate();
    cleanup.newExpiry().olderThan(Instant.now().plusSeconds(60)).commit();

    assertRows(sibling("twin"), A);
  }

  @Test
  void purgesMetadataFilesThatHaveLeftTheLog() {
    table.updateProperties(
        Map.of(
            "write.metadata.delete-after-commit.enabled",
            "false",
            "write.metadata.previous-versions-max",
            "1"),
        Set.of());
    Stream.of(A, B, C).forEach(row -> Warehouse.insert(table, row));
    Path folder = Path.of(table.location());
    catalog.dropTable(name);

    assertThat(Warehouse.files(folder)).isEmpty();
  }

  @Test
  void refusesToRegisterWhatIsMissingOrACopy(@TempDir Path folder) throws IOException {
    Path copy = folder.resolve("copy.metadata.json");
    assertThatThrownBy(() -> catalog.registerTable(sibling("u"), copy.toString()))
        .isInstanceOf(NotFoundException.class);
    Files.copy(Path.of(TableAccess.handle(table).refreshVersion().file()), copy);

    assertThatThrownBy(() -> catalog.registerTable(sibling("u"), copy.toString()))
        .hasMessageContaining("is a copy");
    assertThat(catalog.tableExists(sibling("u"))).isFalse();
  }

  @Test
  void purgesNeitherBorrowedFilesNorStrangersInItsFolder() throws IOException {
    TableName lender = sibling("t_lender");
    Warehouse.insert(create(lender, Warehouse.KEYLESS), A);
    Warehouse.insert(table, B);
    judged(name)
        .newAppend()
        .appendFile(Judge.tasks(judged(lender).newScan()).get(0).file())
        .commit();
    Path stranger = Files.writeString(Path.of(table.location(), "data", "notes.parquet"), "mine");
    catalog.dropTable(name);

    assertThat(Warehouse.files(stranger.getParent().getParent())).containsExactly(stranger);
    assertRows(lender, A);
  }

  @Test
  void purgesNothingOfATableThatSharesItsFiles() {
    Warehouse.insert(table, A);
    table.updateProperties(Map.of("gc.enabled", "false"), Set.of());
    Path folder = Path.of(table.location());
    List<Path> files = Warehouse.files(folder);
    catalog.dropTable(name);

    assertThat(Warehouse.files(folder)).isEqualTo(files);
  }

  @Test
  void removesOldMetadataFiles() {
    table.updateProperties(
        Map.of(
            "write.metadata.delete-after-commit.enabled",
            "true",
            "write.metadata.previous-versions-max",
            "2"),
        Set.of());
    Stream.of(A, B, C).forEach(row -> Warehouse.insert(table, row));

    assertThat(Warehouse.files(Path.of(table.location())))
        .filteredOn(file -> file.toString().endsWith(".json"))
        .hasSize(3);
  }

  @Test
  void findsOutWhatBecameOfARenameAndADrop() {
    Warehouse.insert(table, A);
    Path folder = Path.of(table.location());
    loseNextReply();
    catalog.renameTable(name, sibling("u"));
    assertRows(sibling("u"), A);

    loseNextReply();
    catalog.dropTable(sibling("u"));
    assertThat(Warehouse.files(folder)).isEmpty();
  }
}
