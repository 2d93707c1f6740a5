package dev.thaw.catalog;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static dev.thaw.testing.Warehouse.files;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.AlreadyExistsException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.error.ThawException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileSystemCatalogTest {
  private static final TableName NAME = new TableName("db", "t");

  @TempDir Path folder;
  private Catalog catalog;

  @BeforeEach
  void open() {
    catalog = Catalog.open(folder.resolve("warehouse"));
    catalog.createDatabase("db", Map.of("owner", "me"));
  }

  private Table create(TableName name) {
    return catalog.createTable(name, KEYED, PartitionSpec.parse(KEYED, "v"), Map.of());
  }

  @Test
  void createsListsAndDrops() {
    insert(create(NAME), Row.of(1L, "a"));
    assertThat(catalog.listDatabases()).containsExactly("db");
    assertThat(catalog.databaseProperties("db")).isEqualTo(Map.of("owner", "me"));
    assertThat(catalog.listTables("db")).containsExactly("t");
    assertThat(rows(catalog.loader(NAME).load())).containsExactly(Row.of(1L, "a"));
    assertThatThrownBy(() -> create(NAME)).isInstanceOf(AlreadyExistsException.class);
    assertThatThrownBy(() -> catalog.loadTable(new TableName("db", "u")))
        .isInstanceOf(NotFoundException.class)
        .hasMessageContainingAll("db.u", "[t]");
    assertThatThrownBy(() -> catalog.dropDatabase("db")).hasMessageContaining("not empty");
    catalog.dropTable(NAME);
    catalog.dropDatabase("db");
    assertThat(folder.resolve("warehouse")).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", ".", "..", "../outside", "a/b", "a\\b", "file:x", "a\0b", "a\nb", ".hidden"})
  void aNameCannotLeaveTheWarehouse(String name) {
    List<Path> before = files(folder);
    assertThatThrownBy(() -> catalog.createDatabase(name, Map.of("a", "b")))
        .isInstanceOf(InvalidInputException.class);
    assertThatThrownBy(() -> catalog.dropDatabase(name)).isInstanceOf(NotFoundException.class);
    for (TableName table : List.of(new TableName("db", name), new TableName(name, "db"))) {
      assertThat(catalog.tableExists(table)).isFalse();
      assertThatThrownBy(() -> create(table)).isInstanceOf(ThawException.class);
      assertThatThrownBy(() -> catalog.loadTable(table)).isInstanceOf(InvalidInputException.class);
      assertThatThrownBy(() -> catalog.dropTable(table)).isInstanceOf(NotFoundException.class);
    }
    assertThat(files(folder)).isEqualTo(before);
  }

  @Test
  void partitionNamesAndValuesStayInOneFolderOfTheTable() {
    Schema schema = Schema.builder().optional("../a b", Types.STRING).build();
    Table table =
        catalog.createTable(
            new TableName("db", "odd %20 #1"),
            schema,
            PartitionSpec.parse(schema, "`../a b`"),
            Map.of());
    List<Row> rows =
        Stream.of(
                "..",
                "../../x",
                "/x",
                "a\\b",
                "a:b",
                "%2F",
                "",
                "\0",
                "null",
                null,
                "日本".repeat(200),
                "*?#")
            .map(value -> Row.of(value))
            .toList();
    insert(table, rows);
    assertThat(files(folder))
        .filteredOn(file -> file.toString().endsWith(".parquet"))
        .hasSameSizeAs(rows)
        .allSatisfy(
            file ->
                assertThat(file.getParent().getParent())
                    .isEqualTo(Path.of(table.location(), "data")));
    assertThat(rows(table)).containsExactlyInAnyOrderElementsOf(rows);
    assertThat(Judge.rows(table)).containsExactlyInAnyOrderElementsOf(rows);
  }

  @Test
  void aTableDoesNotMoveInWithOtherFiles() throws IOException {
    Files.writeString(
        Files.createDirectories(folder.resolve("warehouse/db/t/photos")).resolve("mine"), "keep");
    assertThatThrownBy(() -> create(NAME)).hasMessageContaining("holds files that are no table");
  }

  private Catalog jdbcOnTheSameWarehouse() {
    Catalog jdbc =
        Catalog.open(
            Map.of(
                "catalog-type",
                "jdbc",
                "uri",
                "jdbc:sqlite:" + folder.resolve("catalog.db"),
                "warehouse",
                folder.resolve("warehouse").toString()),
            Storage.local());
    jdbc.createDatabase("db", Map.of());
    return jdbc;
  }

  private void assertDropIsRefused(String because) {
    List<Path> before = files(folder);
    assertThatThrownBy(() -> catalog.dropTable(NAME)).hasMessageContainingAll("db.t", because);
    assertThat(files(folder)).isEqualTo(before);
  }

  @Test
  void aTableDoesNotMoveInWithAnEmptyOneOfAnotherCatalog() {
    jdbcOnTheSameWarehouse().createTable(NAME, KEYED, PartitionSpec.unpartitioned(), Map.of());

    assertThatThrownBy(() -> create(NAME)).hasMessageContaining("another catalog");
  }

  @Test
  void dropsNoTableThatSharesItsFiles() {
    create(NAME).updateProperties(Map.of("gc.enabled", "false"), Set.of());

    assertDropIsRefused("gc.enabled");
  }

  @Test
  void dropsNoTableThatLivesOnInAnotherCatalog() {
    String file = TableAccess.handle(create(NAME)).refreshVersion().file();
    insert(jdbcOnTheSameWarehouse().registerTable(NAME, file), Row.of(1L, "a"));

    assertDropIsRefused("another catalog");
  }

  @Test
  void dropsNoTableWithAnotherInItsFolder() {
    create(NAME);
    Catalog jdbc = jdbcOnTheSameWarehouse();
    jdbc.createDatabase("db.t", Map.of());
    jdbc.createTable(new TableName("db.t", "u"), KEYED, PartitionSpec.unpartitioned(), Map.of());

    assertDropIsRefused("db/t/u");
  }

  @Test
  void dropsATableThatCannotBeRead() throws IOException {
    Files.writeString(Path.of(TableAccess.handle(create(NAME)).refreshVersion().file()), "{");
    catalog.dropTable(NAME);

    assertThat(folder.resolve("warehouse/db/t")).doesNotExist();
  }

  @Test
  void aCopyIsReadAsMoved() throws IOException {
    Table table = create(NAME);
    insert(table, Row.of(1L, "a"), Row.of(2L, "a"));
    deleteWhere(table, Filter.equal("id", 2L));
    TableLoader copy =
        TableLoader.fromLocation(
            Files.move(Path.of(table.location()), folder.resolve("copy")).toString());
    assertThat(rows(copy.load())).containsExactly(Row.of(1L, "a"));
    assertThat(rows(copy.moved().load())).containsExactly(Row.of(1L, "a"));
  }

  @Test
  void unknownOptionsAreRefused() {
    assertThatThrownBy(() -> Catalog.open(Map.of("warehous", "x"), Storage.local()))
        .hasMessageContaining("'warehous'");
    assertThatThrownBy(() -> Catalog.open(Map.of("catalog-type", "hive"), Storage.local()))
        .hasMessageContaining("'hive'");
    assertThatThrownBy(() -> Catalog.open(Map.of(), Storage.local()))
        .hasMessageContaining("no 'warehouse'");
  }
}
