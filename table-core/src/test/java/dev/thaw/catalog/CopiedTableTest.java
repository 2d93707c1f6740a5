package dev.thaw.catalog;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.files;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.filter.Filter;
import dev.thaw.internal.base.path.FileIdentities;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Edits;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A copy gives its own rows, and never changes the original. */
class CopiedTableTest {
  private static final TableName NAME = new TableName("db", "t0");
  private static final Row A = Row.of(1L, "a");
  private static final Row B = Row.of(2L, "b");

  @TempDir Path folder;
  private Table original;

  @BeforeEach
  void create() {
    original = newTable(folder.resolve("lake"), KEYED, "v");
    insert(original, A, B);
    Warehouse.deleteWhere(original, Filter.equal("id", 2L));
  }

  private static Path copy(Path from, Path to) throws IOException {
    for (Path file : files(from)) {
      Path target = to.resolve(from.relativize(file));
      Files.createDirectories(target.getParent());
      Files.copy(file, target);
    }
    return to;
  }

  private static Table open(Object location) {
    return TableLoader.fromLocation(location.toString()).load();
  }

  @Test
  void isReadFromItsOwnFilesHoweverItIsOpened() throws IOException {
    Path backup = copy(folder.resolve("lake"), folder.resolve("backup"));
    Path nested = copy(backup.resolve("db/t0"), Path.of(original.location(), "nested"));
    for (Path file : files(Path.of(original.location(), "data"))) {
      Files.writeString(file, "changed");
    }

    for (TableLoader loader :
        List.of(
            Catalog.open(backup).loader(NAME),
            TableLoader.fromLocation(backup + "/db/t0"),
            TableLoader.fromLocation("file:" + backup + "/db/t0/metadata/v3.metadata.json"),
            TableLoader.fromLocation(nested.toString()))) {
      assertThat(rows(loader.load())).containsExactly(A);
      assertThat(rows(loader.moved().load())).containsExactly(A);
    }
  }

  @Test
  void anIncompleteCopyDoesNotFallBackOnTheOriginal() throws IOException {
    Path copy = copy(Path.of(original.location()), folder.resolve("copy"));
    Files.delete(copy.resolve("metadata").resolve(Edits.manifestList(original).getFileName()));

    assertThatThrownBy(() -> rows(open(copy)))
        .hasMessageContainingAll(copy + "/metadata/snap-", "missing");
  }

  @ParameterizedTest
  @ValueSource(strings = {"lake/db/t0", "lake/db/t0/metadata"})
  void takesNoChange(String copied) throws IOException {
    copy(folder.resolve(copied), folder.resolve(copied.replace("lake", "backup")));
    Table copy = Catalog.open(folder.resolve("backup")).loadTable(NAME);
    List<Path> before = files(folder);

    for (Runnable change :
        List.<Runnable>of(
            () -> insert(copy, B),
            () -> copy.edit().delete(Filter.all()),
            () -> copy.updateProperties(Map.of("a", "b"), Set.of()),
            () -> copy.refs().newTag("kept").create(),
            () -> copy.compaction().newRewrite().commit(),
            () -> copy.cleanup().rewriteManifests(),
            () -> copy.cleanup().applyRetention(),
            () -> copy.cleanup().newExpiry().commit(),
            () -> copy.cleanup().newOrphanSearch().remove())) {
      assertThatThrownBy(change::run).hasMessageContainingAll("db.t0", "it is a copy");
    }
    assertThat(files(folder)).isEqualTo(before);
  }

  @Test
  void aMetadataFileThatWasCopiedAloneNamesTheOriginalsFiles() throws IOException {
    Path alone = Files.createDirectories(folder.resolve("alone/metadata"));
    Path file = Edits.metadataFile(original);

    assertThat(rows(open(Files.copy(file, folder.resolve("a.metadata.json"))))).containsExactly(A);
    assertThat(rows(open(Files.copy(file, alone.resolve("v3.metadata.json"))))).containsExactly(A);
    assertThatThrownBy(() -> insert(open(alone.getParent()), B)).hasMessageContaining("read-only");
  }

  @Test
  void anotherSpellingOfTheSamePlaceIsNoCopy() throws IOException {
    Path link = Files.createSymbolicLink(folder.resolve("link"), folder.resolve("lake"));
    insert(Catalog.open(link).loadTable(NAME), B);
    Edits.metadata(original, json -> json.put("location", "file://" + link + "//db/t0/"));
    insert(open(folder.resolve("lake/db/t0")), Row.of(3L, "c"));

    assertThat(rows(open("file:" + link + "/db/t0"))).hasSize(3);
    assertThat(FileIdentities.isSameFolder("s3a://lake/db/t", "s3://lake/db/t/")).isTrue();
    assertThat(FileIdentities.isSameFolder("s3://backup/db/t", "s3://lake/db/t")).isFalse();
  }

  @Test
  void aMovedTableTakesChangesOnceItsOldLocationLinksToIt() throws IOException {
    Path moved = Files.move(folder.resolve("lake"), folder.resolve("moved"));
    assertThat(rows(Catalog.open(moved).loadTable(NAME))).containsExactly(A);
    Files.createSymbolicLink(folder.resolve("lake"), moved);

    insert(Catalog.open(moved).loadTable(NAME), B);
    assertThat(rows(Catalog.open(moved).loadTable(NAME))).containsExactlyInAnyOrder(A, B);
  }
}
