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
import dev.thaw.testing.WatchedStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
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

  @Test
  void aCommitFindsAGapInAFolderThatReadersSeldomList() throws IOException {
    Table table = newTable(folder, KEYLESS, "");
    insert(table, Row.of(0L, "a"));
    Storage largeAndSlow =
        new WatchedStorage() {
          @Override
          public List<String> listNames(String listed) {
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
            return Stream.concat(
                    super.listNames(listed).stream(), Collections.nCopies(2_000, "m.avro").stream())
                .toList();
          }
        };
    Table staleWriter = reopen(table, largeAndSlow);
    LongStream.range(1, 4).forEach(id -> insert(table, Row.of(id, "a")));
    Path metadata = Path.of(table.location(), "metadata");
    Files.writeString(metadata.resolve("version-hint.text"), "2");
    Files.delete(metadata.resolve("v3.metadata.json"));

    insert(staleWriter, Row.of(4L, "a"));

    assertThat(Judge.rows(table)).hasSize(5);
  }
}
