package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.catalog.TableLoader;
import dev.thaw.error.StorageException;
import dev.thaw.internal.TableAccess;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.TestClock;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OldMetadataFilesTest {
  @TempDir Path folder;

  private static void commit(Table table, int times) {
    LongStream.range(0, times).forEach(id -> insert(table, Row.of(id, "x")));
  }

  private static Path version(Table table, int number) {
    return Path.of(table.location(), "metadata", "v" + number + ".metadata.json");
  }

  private static List<Integer> versions(Table table, Predicate<File> test) {
    return IntStream.range(1, 30)
        .filter(n -> test.test(version(table, n).toFile()))
        .boxed()
        .toList();
  }

  @Test
  void emptiesWhatLeavesTheLogAndUnlinksItAfterSevenDays() {
    Table table = newTable(folder, KEYLESS, "", "history.expire.auto.enabled", "false");
    TestClock clock = TestClock.of(table);
    commit(table, 8);
    assertThat(versions(table, file -> file.length() > 0)).containsExactly(4, 5, 6, 7, 8, 9);
    assertThat(TableAccess.handle(table).refresh().previousFiles()).hasSize(5);
    assertThatThrownBy(() -> TableLoader.fromLocation(version(table, 1).toString()).load())
        .hasMessageContaining("clean-up has removed it");

    clock.advance(Duration.ofDays(6));
    table.cleanup().applyRetention();
    assertThat(versions(table, File::exists)).hasSize(9);
    clock.advance(Duration.ofDays(1));
    table.cleanup().applyRetention();
    assertThat(versions(table, File::exists)).containsExactly(4, 5, 6, 7, 8, 9);
    assertThat(Judge.rows(table)).hasSize(8);
  }

  @Test
  void keepsEmptyFilesForTenThousandVersionsAtMost() throws IOException {
    Table table = newTable(folder, KEYLESS, "");
    Files.move(version(table, 1), version(table, 10_010));
    for (int number = 1; number < 20; number++) {
      Files.createFile(version(table, number));
    }
    commit(table, 5);

    table.cleanup().applyRetention();

    assertThat(versions(table, File::exists)).startsWith(10).hasSize(10);
    assertThat(Judge.rows(table)).hasSize(5);
  }

  @Test
  void aSlowIcebergWriterRetriesOnTheNewestVersion() {
    Table table = newTable(folder, KEYLESS, "");
    ForeignTable slow = ForeignTable.of(table);
    var operations = ((org.apache.iceberg.HasTableOperations) slow.iceberg()).operations();
    var first = operations.current();
    var append = slow.iceberg().newAppend();
    slow.dataFiles(List.of(Row.of(99L, "slow"))).forEach(append::appendFile);
    commit(table, 8);
    table.cleanup().applyRetention();

    assertThat(version(table, 2)).isEmptyFile();
    assertThatThrownBy(() -> operations.commit(first, first.replaceProperties(Map.of("a", "b"))))
        .isInstanceOf(org.apache.iceberg.exceptions.CommitFailedException.class);
    append.commit();
    assertThat(Warehouse.rows(table)).hasSize(9);
    assertThat(Judge.rows(table)).hasSize(9);
  }

  @Test
  void aSlowWriterOfOurOwnRetriesToo() {
    Table table = newTable(folder, KEYLESS, "");
    insert(Interleaved.overtakenBy(table, () -> commit(table, 8)), Row.of(99L, "slow"));

    assertThat(Judge.rows(table)).hasSize(9);
  }

  @Test
  void aReaderWhoseVersionIsEmptiedUnderItTakesTheNewest() {
    Table table = newTable(folder, KEYLESS, "");
    Storage slow =
        new WatchedStorage() {
          @Override
          public dev.thaw.io.InputFile open(String location) {
            if (location.endsWith("/v1.metadata.json")) {
              commit(table, 8);
            }
            return super.open(location);
          }
        };

    assertThat(Warehouse.rows(Warehouse.reopen(table, slow))).hasSize(8);
  }

  @Test
  void catchesUpOnceAUserAsksForIt() {
    Table table =
        ForeignTable.create(folder, KEYLESS, "", "write.metadata.previous-versions-max", "2")
            .thaw();
    commit(table, 5);
    assertThat(versions(table, file -> file.length() > 0)).hasSize(6);

    table.updateProperties(Map.of("write.metadata.delete-after-commit.enabled", "true"), Set.of());
    table.cleanup().applyRetention();
    assertThat(versions(table, file -> file.length() > 0)).containsExactly(5, 6, 7);
    assertThat(versions(table, File::exists)).hasSize(7);
  }

  @Test
  void aCommitStandsWhenTheCleanUpAfterItFails() {
    Table table = newTable(folder, KEYLESS, "");
    Storage failing =
        new WatchedStorage() {
          @Override
          public void replace(String location, byte[] content) {
            throw new StorageException("replace", location, new IOException("denied"));
          }
        };
    commit(Warehouse.reopen(table, failing), 7);

    assertThat(Warehouse.rows(table)).hasSize(7);
  }
}
