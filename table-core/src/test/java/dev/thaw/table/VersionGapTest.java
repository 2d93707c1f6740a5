package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.reopen;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.TableHandle;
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
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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

  @ParameterizedTest
  @CsvSource({"false, 1", "true, 1", "true, 2"})
  void aCommitFindsAGapInAFolderThatReadersSeldomList(boolean afterOwnCommit, int gap)
      throws IOException {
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
    insert(afterOwnCommit ? staleWriter : table, Row.of(0L, "b"));
    staleWriter.snapshots();
    LongStream.range(1, 4).forEach(id -> insert(table, Row.of(id, "a")));
    Path metadata = Path.of(table.location(), "metadata");
    Files.writeString(metadata.resolve("version-hint.text"), "3");
    for (int version = 4; version < 4 + gap; version++) {
      Files.delete(metadata.resolve("v" + version + ".metadata.json"));
    }

    insert(staleWriter, Row.of(4L, "a"));

    assertThat(Judge.rows(table)).hasSize(6);
  }

  @Test
  void aCommitAfterTheWritersOwnListsTheFolderOnce() {
    AtomicInteger listings = new AtomicInteger();
    Storage counting =
        new WatchedStorage() {
          @Override
          public List<String> listNames(String listed) {
            listings.incrementAndGet();
            return super.listNames(listed);
          }
        };
    TableHandle table = TableAccess.handle(reopen(newTable(folder, KEYLESS, ""), counting));
    assertThat(table.swap(table.refreshVersion(), table.metadata())).isTrue();
    MetadataStore.Version own = table.refreshVersion();
    listings.set(0);

    assertThat(table.swap(own, own.metadata())).isTrue();

    assertThat(listings).hasValue(1);
  }
}
