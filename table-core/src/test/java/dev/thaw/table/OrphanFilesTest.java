package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.filter.Filter;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.testing.Edits;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.TableFiles;
import dev.thaw.testing.TestClock;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OrphanFilesTest {
  private static final Row A = Row.of(1L, "a");
  private static final Row B = Row.of(2L, "b");

  @TempDir Path folder;

  /** The table as it will be seen in some days. */
  private static OrphanSearch after(int days, Table table) {
    TestClock.of(table).advance(Duration.ofDays(days));
    return table.cleanup().newOrphanSearch();
  }

  private static String plant(Table table, String name) throws IOException {
    Path file = Path.of(table.location(), name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, "x").toString();
  }

  @Test
  void listsOrphansAndThenRemovesExactlyThose() throws IOException {
    Table table = newTable(folder, KEYED, "v");
    insert(table, A);
    table.refs().newTag("old").create();
    deleteWhere(table, Filter.equal("id", 1L));
    try (TableWriter branch = table.newWriter("side");
        TableWriter staged = table.newStagedWriter("audit")) {
      branch.insert(B).commit();
      staged.insert(B).commit();
    }
    String statistics = plant(table, "metadata/1.stats");
    Judge.load(table)
        .updateStatistics()
        .setStatistics(
            new org.apache.iceberg.GenericStatisticsFile(
                table.snapshot("old").id(), "file:" + statistics, 1, 0, List.of()))
        .commit();
    List<String> orphans =
        List.of(
            plant(table, "data/_p=1/lost.parquet"),
            plant(table, "data/v=a/lost.parquet"),
            plant(table, "metadata/." + UUID.randomUUID() + ".tmp"),
            plant(table, "metadata/lost.avro"));

    assertThat(after(2, table).find()).isEmpty();
    assertThat(after(100, table).find())
        .filteredOn(file -> !file.endsWith(".json"))
        .isEqualTo(orphans);
    assertThat(orphans).allMatch(file -> Files.exists(Path.of(file)));
    assertThat(after(100, table).location(table.location() + "/data").remove())
        .isEqualTo(orphans.subList(0, 2));
    after(100, table).remove();
    TableFiles.assertExact(table);
    assertThat(after(100, table).find()).isEmpty();
  }

  @Test
  void refusesAnAgeThatARunningWriteCouldHave() throws IOException {
    Table table = newTable(folder, KEYED, "");
    String orphan = plant(table, "data/lost.parquet");
    Instant soon = Instant.now().plusSeconds(60);

    assertThatThrownBy(() -> after(0, table).olderThan(soon).remove())
        .hasMessageContainingAll("db.t0", "still running", "gc.orphan-files.min-age-ms");
    table.updateProperties(Map.of("gc.orphan-files.min-age-ms", "0"), Set.of());
    assertThat(after(1, table).olderThan(soon).remove()).containsExactly(orphan);
  }

  @Test
  void keepsWhatIsCommittedWhileItLists() {
    ForeignTable foreign = ForeignTable.create(folder, KEYLESS, "");
    var append = foreign.iceberg().newAppend();
    foreign.dataFiles(List.of(A)).forEach(append::appendFile);
    Storage overtaken =
        new WatchedStorage() {
          @Override
          public List<dev.thaw.io.FileStatus> list(String listed) {
            if (listed.endsWith("/data")) {
              append.commit();
            }
            return super.list(listed);
          }
        };

    assertThat(after(100, Warehouse.reopen(foreign.thaw(), overtaken)).remove()).isEmpty();
    assertThat(Judge.rows(foreign.thaw())).containsExactly(A);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"file:%s/db/", "file://%s/db/", "file://localhost%s/db/", "%s//db/./", "%s/link/"})
  void knowsAFileInEverySpelling(String spelling) throws IOException {
    Table table = newTable(folder, KEYLESS, "");
    Files.createSymbolicLink(folder.resolve("link"), folder.resolve("db"));
    ForeignTable foreign = ForeignTable.of(table);
    DataFile file = foreign.dataFiles(List.of(A)).get(0);
    String respelled = file.location().replace(folder + "/db/", spelling.formatted(folder));
    foreign.commit(
        foreign
            .iceberg()
            .newAppend()
            .appendFile(
                DataFiles.builder(foreign.iceberg().spec())
                    .copy(file)
                    .withPath(respelled)
                    .build()));

    assertThat(after(100, table).remove()).isEmpty();
    assertThat(after(100, table).location("file:" + folder + "/link/t0/data").remove()).isEmpty();
    assertThat(Warehouse.rows(table)).containsExactly(A);
  }

  @Test
  void leavesNestedTablesLinkedFoldersAndHiddenFiles() throws IOException {
    Table table = newTable(folder, KEYLESS, "");
    Path root = Path.of(table.location());
    ForeignTable.create(root.resolve("data/nested"), KEYLESS, "").append(A);
    plant(table, "delta/_delta_log/0.json");
    plant(table, "delta/part-0.parquet");
    plant(table, "_SUCCESS");
    plant(table, ".notes/todo");
    Path outside = Files.createDirectory(folder.resolve("outside"));
    Files.writeString(outside.resolve("theirs"), "x");
    Files.createSymbolicLink(root.resolve("data/link"), outside);

    assertThat(after(100, table).remove()).isEmpty();
    assertThat(after(100, table).location(root + "/data/nested").remove()).isEmpty();
    for (String location :
        List.of("/data/nested/data", "/data/link", "/..", "0", "/../../outside")) {
      assertThatThrownBy(() -> after(100, table).location(root + location).remove())
          .hasMessageContaining("not the table's");
    }
  }

  @Test
  void refusesUnderTheOldNameOfATableThatHasMovedToAnotherCatalog() throws IOException {
    Table table = newTable(folder, KEYLESS, "");
    Path newer =
        Path.of(table.location(), "metadata", "00001-" + UUID.randomUUID() + ".metadata.json");
    Files.copy(Edits.metadataFile(table), newer);

    assertThatThrownBy(() -> after(100, table).remove()).hasMessageContaining("Another catalog");
    assertThat(newer).exists();
  }

  @Test
  void refusesWhereFilesMayBeAnotherTables() throws IOException {
    Table table = newTable(folder, KEYLESS, "");
    Files.copy(
        Edits.metadataFile(newTable(folder, KEYLESS, "")),
        Path.of(table.location(), "metadata", "00000-other.metadata.json"));
    assertThatThrownBy(() -> after(100, table).remove())
        .hasMessageContainingAll("shared with another table", "00000-other");

    Table shared = newTable(folder, KEYLESS, "", "gc.enabled", "false");
    assertThatThrownBy(() -> after(100, shared).remove()).hasMessageContaining("'gc.enabled'");
  }

  @Test
  void emptiesOldMetadataFilesBeforeItUnlinksThem() {
    ForeignTable foreign =
        ForeignTable.create(folder, KEYLESS, "", "write.metadata.previous-versions-max", "1");
    foreign.append(A);
    foreign.append(B);
    Path first = folder.resolve("metadata/v1.metadata.json");

    assertThat(after(4, foreign.thaw()).remove()).containsExactly(first.toString());
    assertThat(first).isEmptyFile();
    assertThat(after(4, foreign.thaw()).remove()).isEmpty();
    assertThat(after(8, foreign.thaw()).remove()).containsExactly(first.toString());
    assertThat(first).doesNotExist();
    assertThat(Judge.rows(foreign.thaw())).hasSize(2);
  }
}
