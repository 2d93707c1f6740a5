package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.reopen;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.testing.Edits;
import dev.thaw.testing.Judge;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VersionGapTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aStaleHintBeforeAGapHidesNoVersion(int hint) throws IOException {
    Table table = newTable(folder, KEYLESS, "");
    insert(table, Row.of(0L, "a"));
    Table staleReader = reopen(table, Storage.local());
    Table staleWriter = reopen(table, Storage.local());
    LongStream.range(1, 4).forEach(id -> insert(table, Row.of(id, "a")));
    Path metadata = Path.of(table.location(), "metadata");
    Files.writeString(metadata.resolve("version-hint.text"), Integer.toString(hint));
    Files.delete(metadata.resolve("v3.metadata.json"));

    assertThat(rows(reopen(table, Storage.local()))).hasSize(4);
    assertThat(rows(staleReader)).hasSize(4);
    insert(staleWriter, Row.of(4L, "a"));
    assertThat(Edits.metadataFile(table)).hasFileName("v6.metadata.json");
    assertThat(Judge.rows(table)).hasSize(5);
  }
}
