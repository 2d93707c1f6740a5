package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.delete;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static dev.thaw.testing.Warehouse.files;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.reopen;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.catalog.TableLoader;
import dev.thaw.error.CorruptFileException;
import dev.thaw.error.MissingFileException;
import dev.thaw.filter.Filter;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.testing.Edits;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No damaged or missing file is read as if it were whole. */
class DamagedTableTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"2,parquet", "2,avro", "3,parquet"})
  void everyFileThatIsCutOverwrittenOrMissingIsNamed(String version, String format)
      throws IOException {
    Table table =
        newTable(folder, KEYED, "", "format-version", version, "write.format.default", format);
    insert(table, Row.of(1L, "a"), Row.of(2L, "a"), Row.of(3L, "a"));
    insert(table, Row.of(1L, "b"));
    deleteWhere(table, Filter.equal("id", 2L));
    String location = table.location();
    Path metadata = Edits.metadataFile(table);
    List<Path> needed = new ArrayList<>(List.of(metadata, Edits.manifestList(table)));
    needed.addAll(Edits.manifests(table));
    needed.addAll(files(Path.of(location, "data")));
    for (Path file : needed) {
      byte[] whole = Files.readAllBytes(file);
      // Only the vector is read of a Puffin file, and that comes first.
      int used = file.toString().endsWith(".puffin") ? 30 : whole.length;
      for (byte[] damaged :
          List.of(
              new byte[0],
              Arrays.copyOf(whole, used / 2),
              Arrays.copyOf(whole, used - 1),
              new byte[whole.length])) {
        Edits.overwrite(file, damaged);
        assertThatThrownBy(() -> rows(TableLoader.fromLocation(location).load()))
            .as("%s as %s bytes", file, damaged.length)
            .isInstanceOf(CorruptFileException.class)
            .hasMessageContainingAll("Table " + location, file.toString());
      }
      Files.delete(file);
      if (!file.equals(metadata)) {
        assertThatThrownBy(() -> rows(TableLoader.fromLocation(location).load()))
            .isInstanceOf(MissingFileException.class)
            .hasMessageContainingAll("Table " + location, file.toString());
      }
      Files.write(file, whole);
    }
    assertThat(rows(table)).containsExactlyInAnyOrder(Row.of(1L, "b"), Row.of(3L, "a"));
  }

  @Test
  void aLostNewestMetadataFileDoesNotRewindTheTable() throws IOException {
    Table table = newTable(folder, KEYED, "");
    insert(table, Row.of(1L, "a"));
    insert(table, Row.of(2L, "a"));
    String location = table.location();
    Files.delete(Edits.metadataFile(table));
    assertThatThrownBy(() -> rows(table)).hasMessageContainingAll("db.t0", "v3", "missing");
    assertThatThrownBy(() -> TableLoader.fromLocation(location).load())
        .isInstanceOf(MissingFileException.class)
        .hasMessageContaining("v3");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anAvroHeaderAloneIsNoEmptyListOrManifest(boolean ours) throws IOException {
    Table table = newTable(folder, KEYLESS, "");
    if (ours) {
      insert(table, Row.of(1L, "a"));
    } else {
      ForeignTable.of(table).append(Row.of(1L, "a"));
    }
    for (Path file : List.of(Edits.manifests(table).get(0), Edits.manifestList(table))) {
      try (var avro = Edits.open(file)) {
        Edits.overwrite(file, Arrays.copyOf(Files.readAllBytes(file), (int) avro.previousSync()));
      }
      assertThatThrownBy(() -> rows(reopen(table, Storage.local())))
          .isInstanceOf(CorruptFileException.class)
          .hasMessageContaining(file.toString());
    }
  }

  @ParameterizedTest
  @CsvSource({"parquet,0", "parquet,2", "parquet,30001", "avro,0", "avro,2", "avro,30001"})
  void aDataFileWithOtherRowsThanItsEntrySaysIsCorrupt(String format, long said)
      throws IOException {
    Table table = newTable(folder, KEYLESS, "", "write.format.default", format);
    insert(table, LongStream.range(0, 30_000).mapToObj(id -> Row.of(id, "row " + id)).toList());
    assertCorruptWith(table, said, "30000 rows");
  }

  @ParameterizedTest
  @CsvSource({"2,parquet", "2,avro", "3,parquet"})
  void positionDeletesBeyondTheirEntrysCountAreCorrupt(String version, String format)
      throws IOException {
    Table table =
        newTable(folder, KEYLESS, "", "format-version", version, "write.format.default", format);
    insert(table, Row.of(1L, "a"), Row.of(2L, "a"), Row.of(3L, "b"));
    deleteWhere(table, Filter.equal("v", "a"));
    assertCorruptWith(table, 1, "it has 2 rows, but its manifest entry says 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "avro"})
  void equalityDeletesBeyondTheirEntrysCountApplyAsInIceberg(String format) throws IOException {
    Table table = newTable(folder, KEYED, "", "write.format.default", format);
    insert(table, Row.of(1L, "a"), Row.of(2L, "a"), Row.of(3L, "a"));
    delete(table, Row.of(1L, null), Row.of(2L, null));
    Edits.manifest(
        Edits.manifests(table).get(0), text -> text, file -> file.put("record_count", 1L));
    assertThat(rows(reopen(table, Storage.local())))
        .containsExactly(Row.of(3L, "a"))
        .isEqualTo(Judge.rows(table));
    assertCorruptWith(table, 3, "it has 2 rows");
  }

  private static void assertCorruptWith(Table table, long count, String problem)
      throws IOException {
    Edits.manifest(
        Edits.manifests(table).get(0), text -> text, file -> file.put("record_count", count));
    assertThatThrownBy(() -> rows(reopen(table, Storage.local())))
        .isInstanceOf(CorruptFileException.class)
        .hasMessageContainingAll("t0", problem);
  }

  @Test
  void aCommitOnADamagedTableLeavesNoFile() throws IOException {
    Table created = newTable(folder, KEYED, "");
    insert(created, Row.of(1L, "a"));
    Files.write(Edits.manifestList(created), new byte[10]);
    List<Path> before = files(folder);
    assertThatThrownBy(() -> insert(reopen(created, Storage.local()), Row.of(2L, "a")))
        .isInstanceOf(CorruptFileException.class);
    assertThat(files(folder)).isEqualTo(before);
  }
}
