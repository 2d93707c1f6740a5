package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.files;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.row.Row;
import dev.thaw.testing.Edits;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.TableFiles;
import dev.thaw.testing.TestClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Orphan removal where other tables keep files in the same folders. */
class SharedFoldersTest {
  private static final String EXCLUSIVE = "gc.orphan-files.exclusive-location";
  private static final Row A = Row.of(1L, "a");
  private static final Row B = Row.of(2L, "b");

  @TempDir Path folder;

  private Path lake() {
    return folder.resolve("lake");
  }

  private static OrphanSearch later(Table table) {
    TestClock.of(table).advance(Duration.ofDays(100));
    return table.cleanup().newOrphanSearch();
  }

  /** A file that was written for the table, and whose commit never came. */
  private static String abandonedFile(Table table) throws IOException {
    long before = table.currentSnapshot().orElseThrow().id();
    Set<Path> known = TableFiles.needed(table);
    long added = insert(table, Row.of(9L, "lost"));
    Path file =
        TableFiles.needed(table).stream()
            .filter(path -> !known.contains(path) && path.toString().endsWith(".parquet"))
            .findFirst()
            .orElseThrow();
    byte[] content = Files.readAllBytes(file);
    Judge.load(table).manageSnapshots().rollbackTo(before).commit();
    table.cleanup().newExpiry().snapshot(added).commit();
    return Files.write(file, content).toString();
  }

  /**
   * A table with one row, written by Thaw or Iceberg, in this catalog or where nothing finds it.
   */
  private Table other(String kind, String... properties) {
    if (kind.startsWith("thaw")) {
      Table table =
          newTable(kind.endsWith("here") ? lake() : folder.resolve("far"), KEYLESS, "", properties);
      insert(table, B);
      return table;
    }
    ForeignTable table =
        ForeignTable.create(
            kind.endsWith("here") ? lake().resolve("theirs/t") : folder.resolve("far/db/t"),
            KEYLESS,
            "",
            properties);
    table.append(B);
    return table.thaw();
  }

  @ParameterizedTest
  @ValueSource(strings = {"thaw here", "thaw far", "iceberg here", "iceberg far"})
  void aTableThatWritesIntoThisOnesFoldersKeepsItsFiles(String kind) throws IOException {
    Table table = newTable(lake(), KEYLESS, "");
    insert(table, A);
    String location = table.location();
    List<String> properties = new ArrayList<>(List.of("write.data.path", location + "/data"));
    // Iceberg's path-based tables refuse this property.
    if (kind.startsWith("thaw")) {
      properties.addAll(List.of("write.metadata.path", location + "/metadata"));
    }
    Table other = other(kind, properties.toArray(String[]::new));
    String abandoned = abandonedFile(table);
    String unfinished = Files.writeString(Path.of(location, "data/cut.parquet"), "PAR1").toString();

    assertThat(later(table).remove()).containsExactlyInAnyOrder(abandoned, unfinished);
    assertThat(Judge.rows(other)).containsExactly(B);
    assertThat(Judge.rows(table)).containsExactly(A);
  }

  @ParameterizedTest
  @ValueSource(strings = {"thaw here", "thaw far", "iceberg here", "iceberg far"})
  void onlyThisTablesOrphansGoFromASharedDataPath(String kind) throws IOException {
    Path shared = folder.resolve("shared");
    Table table = newTable(lake(), KEYLESS, "", "write.data.path", shared.toString());
    ForeignTable.of(table).append(A);
    Table other = other(kind, "write.data.path", shared.toString());
    Files.writeString(shared.resolve("notes.csv"), "someone's");
    String abandoned = abandonedFile(table);

    assertThat(later(table).location(shared.toString()).remove()).containsExactly(abandoned);
    assertThat(Judge.rows(other)).containsExactly(B);
  }

  @Test
  void anotherEnginesTableThatLeavesNoSignKeepsItsFiles() {
    Table table = ForeignTable.create(lake().resolve("db/t"), KEYLESS, "").thaw();
    ForeignTable.of(table).append(A);
    Table other = other("iceberg far", "write.data.path", table.location() + "/data");

    assertThat(later(table).remove()).isEmpty();
    assertThat(Judge.rows(other)).containsExactly(B);
  }

  @Test
  void thawsFilesWithoutAnOwnerInTheirNamesGoOnlyFromAnExclusiveLocation() throws IOException {
    Table table = newTable(lake(), KEYLESS, "");
    insert(table, A);
    Path data = files(Path.of(table.location(), "data")).get(0);
    Path manifest = Edits.manifests(table).get(0);
    UUID id = UUID.randomUUID();
    List<String> unnamed =
        List.of(
            Files.copy(data, data.resolveSibling(id + "-00000.parquet")).toString(),
            Files.copy(manifest, manifest.resolveSibling(id + "-m0.avro")).toString(),
            Files.copy(manifest, manifest.resolveSibling("snap-1-" + id + ".avro")).toString());

    assertThat(later(table).remove()).isEmpty();
    table.updateProperties(Map.of(EXCLUSIVE, "true"), Set.of());
    assertThat(later(table).remove()).isEqualTo(unnamed);
  }

  @Test
  void anotherEnginesOrphansGoUntilASecondTableOfTheCatalogUsesTheFolder() {
    Table table = newTable(lake(), KEYLESS, "", EXCLUSIVE, "true");
    ForeignTable writer = ForeignTable.of(table);
    writer.append(A);
    String orphan = writer.dataFiles(List.of(A)).get(0).location();
    assertThat(later(table).remove()).containsExactly(orphan);

    Table other = other("iceberg here", "write.data.path", table.location() + "/data");
    ForeignTable.of(other).dataFiles(List.of(A));
    assertThat(later(table).remove()).isEmpty();
  }

  @Test
  void anotherTablesMetadataFileShowsThatTheFolderIsShared() throws IOException {
    Table table = newTable(lake(), KEYLESS, "", EXCLUSIVE, "true");
    ForeignTable.of(table).append(A);
    Path theirs = Path.of(table.location(), "theirs");
    Table other = other("iceberg far", "write.data.path", theirs.toString());
    Files.copy(Edits.metadataFile(other), theirs.resolve("00001-a.metadata.json"));

    assertThat(later(table).remove()).isEmpty();
  }

  @Test
  void aFileOfThawsUnderAnotherNameIsAnOrphan() throws IOException {
    Table table = newTable(lake(), KEYLESS, "");
    insert(table, A);
    Path data = files(Path.of(table.location(), "data")).get(0);
    Path manifest = Edits.manifests(table).get(0);
    List<String> orphans =
        List.of(
            Files.copy(data, data.resolveSibling("old.parquet")).toString(),
            Files.copy(manifest, manifest.resolveSibling("old.avro")).toString());

    assertThat(later(table).remove()).isEqualTo(orphans);
  }

  @Test
  void expiryLeavesAFileThatWasBorrowedFromASharedDataPath() {
    String shared = folder.resolve("shared").toString();
    Table owner = other("thaw far", "write.data.path", shared);
    Table table = newTable(lake(), KEYLESS, "", "write.data.path", shared);
    Judge.load(table).newAppend().appendFile(ForeignTable.of(owner).tasks().get(0).file()).commit();
    table.edit().delete(Filter.all());
    table.cleanup().newExpiry().olderThan(Instant.now().plusSeconds(60)).commit();

    assertThat(Judge.rows(owner)).containsExactly(B);
  }
}
