package dev.thaw.catalog;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.files;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.path.FileNames;
import dev.thaw.internal.base.path.OwnedIds;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Edits;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.TestClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a drop deletes in the file-system catalog. */
class FolderDropTest {
  private static final TableName NAME = new TableName("db", "t0");
  private static final Row A = Row.of(1L, "a");

  @TempDir Path folder;
  private Path lake;
  private Catalog catalog;
  private Table table;

  @BeforeEach
  void create() {
    lake = folder.resolve("lake");
    catalog = Catalog.open(lake);
    table = newTable(lake, KEYED, "v");
    // Enough commits to empty the first version files.
    IntStream.range(0, 7).forEach(commit -> insert(table, A));
    ForeignTable.of(table).append(Row.of(2L, "b"));
  }

  private Path plant(String name) throws IOException {
    Path file = lake.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, "mine");
  }

  @Test
  void leavesNothingOfATableThatHasItsFolderToItself() {
    catalog.dropTable(NAME);

    assertThat(lake.resolve("db")).isEmptyDirectory();
  }

  @Test
  void leavesOtherFilesAndFreesTheName() throws IOException {
    List<Path> kept = new ArrayList<>();
    for (String name : List.of("data/v=a/mine.parquet", "metadata/notes.avro", "readme.txt")) {
      kept.add(plant("db/t0/" + name));
    }
    kept.add(
        Files.copy(Edits.metadataFile(table), lake.resolve("db/t0/metadata/backup.metadata.json")));
    catalog.dropTable(NAME);

    assertThat(files(lake)).containsExactlyInAnyOrderElementsOf(kept);
    assertThat(catalog.listTables("db")).isEmpty();
    Table again = newTable(lake, KEYED, "");
    assertThat(rows(again)).isEmpty();
    insert(again, A);
    assertThat(Judge.rows(again)).containsExactly(A);
    catalog.dropTable(NAME);
    assertThat(files(lake)).containsExactlyInAnyOrderElementsOf(kept);
  }

  @Test
  void leavesTheFilesOfATableThatWritesIntoTheFolder() {
    Table other =
        newTable(folder.resolve("far"), KEYED, "", "write.data.path", table.location() + "/data");
    insert(other, A);
    catalog.dropTable(NAME);

    assertThat(Judge.rows(other)).containsExactly(A);
  }

  @Test
  void theNextTableRemovesTheOrphansOfTheDroppedOne() throws IOException {
    String name =
        FileNames.of(OwnedIds.next(TableAccess.handle(table).metadata().uuid()), 0, ".parquet");
    Path orphan = plant("db/t0/data/" + name);
    catalog.dropTable(NAME);
    Table again = newTable(lake, KEYED, "");
    TestClock.of(again).advance(Duration.ofDays(100));

    assertThat(again.cleanup().newOrphanSearch().remove()).containsExactly(orphan.toString());
  }

  @Test
  void aDatabaseGoesAndComesBackAroundOtherFiles() throws IOException {
    List<Path> kept = List.of(plant("db/notes.txt"), plant("db/t0/data/mine.csv"));
    catalog.dropTable(NAME);
    catalog.dropDatabase("db");

    assertThat(catalog.listDatabases()).isEmpty();
    assertThat(files(lake)).isEqualTo(kept);
    insert(newTable(lake, KEYED, ""), A);
    assertThat(catalog.listTables("db")).containsExactly("t0");
  }

  @Test
  void aCopyOrALinkGoesWithoutTheOriginal() throws IOException {
    List<Path> original = files(lake);
    Path backup = folder.resolve("backup");
    for (Path file : original) {
      Path target = backup.resolve(lake.relativize(file));
      Files.createDirectories(target.getParent());
      Files.copy(file, target);
    }
    Files.createSymbolicLink(backup.resolve("db/link"), Path.of(table.location()));
    Catalog.open(backup).dropTable(NAME);
    Catalog.open(backup).dropTable(new TableName("db", "link"));

    assertThat(backup.resolve("db")).isEmptyDirectory();
    assertThat(files(lake)).isEqualTo(original);
  }
}
