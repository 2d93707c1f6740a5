package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static dev.thaw.testing.Warehouse.files;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.reopen;
import static dev.thaw.testing.Warehouse.rows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableLoader;
import dev.thaw.catalog.TableName;
import dev.thaw.error.CommitConflictException;
import dev.thaw.error.CommitUnknownException;
import dev.thaw.error.NotFoundException;
import dev.thaw.error.StorageException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.filter.Filter;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.testing.Edits;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Forked;
import dev.thaw.testing.Judge;
import dev.thaw.testing.WatchedStorage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every acknowledged commit is in the table once, whatever happens around it. */
class CommitTest {
  private static final String[] CLEAN_UP = {
    "write.metadata.delete-after-commit.enabled",
    "true",
    "write.metadata.previous-versions-max",
    "1"
  };

  @TempDir Path folder;

  /** Appends ten rows from a first id, spoiling the version hint as it goes. */
  static final class Appender {
    private Appender() {}

    public static void main(String[] args) throws IOException {
      Table table = TableLoader.fromLocation(args[0]).load();
      for (int i = 0; i < 10; i++) {
        insert(table, Row.of(Long.parseLong(args[1]) + i, "a"));
        Path hint = Path.of(args[0], "metadata", "version-hint.text");
        if (i % 2 == 0) {
          Files.deleteIfExists(hint);
        } else {
          Files.writeString(hint, i % 4 == 1 ? "1" : "junk");
        }
      }
    }
  }

  private static void assertIds(Table table, long count) {
    assertThat(rows(table).stream().map(row -> (Long) row.get(0)))
        .containsExactlyInAnyOrderElementsOf(LongStream.range(0, count).boxed().toList());
  }

  @Test
  void manyThreadsAppendAndLeaveNoStrayManifest() throws Exception {
    Table table = newTable(folder, KEYLESS, "", "commit.manifest-merge.enabled", "false");
    ExecutorService threads = Executors.newFixedThreadPool(8);
    try {
      List<Callable<Long>> appends =
          LongStream.range(0, 48)
              .<Callable<Long>>mapToObj(
                  id ->
                      () ->
                          insert(
                              id % 2 == 0 ? table : reopen(table, Storage.local()),
                              Row.of(id, "a")))
              .toList();
      for (Future<Long> append : threads.invokeAll(appends)) {
        assertThat(table.snapshot(append.get()).operation()).isEqualTo("append");
      }
    } finally {
      threads.shutdownNow();
    }
    assertIds(table, 48);
    assertThat(files(folder)).filteredOn(file -> file.toString().endsWith(".avro")).hasSize(2 * 48);
  }

  @Test
  void severalProcessesAppendWithAStaleOrMissingHint() throws Exception {
    Table table = newTable(folder, KEYLESS, "");
    List<Forked> processes = new ArrayList<>();
    try {
      for (int first = 0; first < 30; first += 10) {
        processes.add(
            Forked.start(
                folder,
                List.of("-Xmx128m", "-XX:TieredStopAtLevel=1"),
                Appender.class,
                table.location(),
                Integer.toString(first)));
      }
      for (Forked process : processes) {
        process.assertSucceeds();
      }
    } finally {
      processes.forEach(Forked::close);
    }
    assertIds(table, 30);
  }

  /** Storage whose next swap is done by {@code swap}, which is given the real one. */
  private static Storage swappingOnce(Function<BooleanSupplier, Boolean> swap) {
    AtomicBoolean first = new AtomicBoolean(true);
    return new WatchedStorage() {
      @Override
      public boolean createIfAbsent(String location, byte[] content) {
        return first.getAndSet(false)
            ? swap.apply(() -> super.createIfAbsent(location, content))
            : super.createIfAbsent(location, content);
      }
    };
  }

  @ParameterizedTest
  @CsvSource({"true,true", "true,false", "false,true", "false,false"})
  void aSwapThatReportsFailureCommitsOnce(boolean applied, boolean asStorageError) {
    Table table = newTable(folder, KEYLESS, "");
    Function<BooleanSupplier, Boolean> failing =
        swap -> {
          assertThat(applied && swap.getAsBoolean()).isEqualTo(applied);
          IOException lost = new IOException("the reply was lost");
          throw asStorageError
              ? new StorageException("create", "it", lost)
              : new UncheckedIOException(lost);
        };
    insert(reopen(table, swappingOnce(failing)), Row.of(0L, "a"), Row.of(1L, "a"));
    assertThat(deleteWhere(reopen(table, swappingOnce(failing)), Filter.equal("id", 1L)))
        .isPresent();
    assertThat(table.snapshots()).hasSize(2);
    assertThat(Judge.rows(table)).containsExactly(Row.of(0L, "a"));
  }

  @Test
  void anOutcomeThatStaysUnknownDeletesNoFile() {
    Table table = newTable(folder, KEYLESS, "", "commit.retry.num-retries", "0");
    Storage storage =
        swappingOnce(
            swap -> {
              assertThat(swap.getAsBoolean()).isTrue();
              throw new StorageException("create", "it", new IOException("the reply was lost"));
            });
    assertThatThrownBy(() -> insert(reopen(table, storage), Row.of(0L, "a")))
        .isInstanceOf(CommitUnknownException.class);
    assertIds(table, 1);
  }

  @Test
  void aRejectedCommitLeavesNoFile() {
    Table table = newTable(folder, KEYLESS, "", "commit.retry.num-retries", "0");
    List<Path> before = files(folder);
    assertThatThrownBy(() -> insert(reopen(table, swappingOnce(swap -> false)), Row.of(0L, "a")))
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining("commit.retry.num-retries");
    assertThatThrownBy(
            () ->
                insert(
                    reopen(
                        table,
                        swappingOnce(
                            swap -> {
                              throw new UnsupportedFeatureException("no hard links");
                            })),
                    Row.of(0L, "a")))
        .isInstanceOf(UnsupportedFeatureException.class);
    assertThat(files(folder)).isEqualTo(before);
  }

  @Test
  void aSwapIntoAGapThatIcebergCleanedUpIsRetried() {
    Table table = newTable(folder, KEYLESS, "", CLEAN_UP);
    Storage slow =
        swappingOnce(
            swap -> {
              ForeignTable other = ForeignTable.of(table);
              LongStream.range(1, 5).forEach(id -> other.append(Row.of(id, "a")));
              return swap.getAsBoolean();
            });
    insert(reopen(table, slow), Row.of(0L, "a"));
    assertIds(table, 5);
    assertThat(Judge.rows(table)).hasSize(5);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "1"})
  void oldVersionsBeforeAGapAreNotTakenForTheNewest(String hint) throws IOException {
    Table table = newTable(folder, KEYLESS, "", "write.metadata.previous-versions-max", "1");
    insert(table, Row.of(0L, "a"));
    ForeignTable other = ForeignTable.of(table);
    LongStream.range(1, 4).forEach(id -> other.append(Row.of(id, "a")));
    other.iceberg().updateProperties().set(CLEAN_UP[0], "true").commit();
    LongStream.range(4, 7).forEach(id -> other.append(Row.of(id, "a")));
    Edits.overwrite(
        Path.of(other.iceberg().location(), "metadata", "version-hint.text"), hint.getBytes(UTF_8));
    insert(table, Row.of(7L, "a"));
    assertIds(table, 8);
  }

  @Test
  void aCommitWhoseBaseExpiresUnderItIsRetried() {
    Table table = newTable(folder, KEYLESS, "");
    insert(table, Row.of(0L, "a"));
    String list = Edits.manifestList(table).toString();
    Storage overtaken =
        new WatchedStorage() {
          @Override
          public InputFile open(String location) {
            if (location.equals(list)) {
              insert(table, Row.of(1L, "a"));
              Judge.load(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
            }
            return super.open(location);
          }
        };
    insert(reopen(table, overtaken), Row.of(2L, "a"));
    assertIds(table, 3);
  }

  @Test
  void aDeleteThatLosesARaceFindsItsRowsAnew() {
    Table table = newTable(folder, KEYLESS, "", "format-version", "3");
    insert(table, Row.of(0L, "a"), Row.of(1L, "b"), Row.of(2L, "c"));
    Table racing =
        reopen(
            table,
            swappingOnce(
                swap ->
                    deleteWhere(table, Filter.equal("v", "b")).isPresent() && swap.getAsBoolean()));
    deleteWhere(racing, Filter.equal("v", "c"));
    assertThat(Judge.rows(table)).containsExactly(Row.of(0L, "a"));
    assertThat(files(folder)).filteredOn(file -> file.toString().endsWith(".puffin")).hasSize(2);
  }

  @Test
  void aTableThatIsDroppedOrCreatedAgainTakesNoOldCommit() {
    Table old = newTable(folder, KEYED, "v");
    insert(old, Row.of(1L, "a"));
    try (Catalog catalog = Catalog.open(folder);
        TableWriter early = old.newWriter();
        TableWriter late = old.newWriter()) {
      catalog.dropTable(new TableName("db", "t0"));
      assertThatThrownBy(() -> early.insert(Row.of(2L, "a")).commit())
          .isInstanceOf(NotFoundException.class)
          .hasMessageContaining("dropped");
      Table created = newTable(folder, KEYED, "v");
      List<Path> before = files(folder);
      assertThatThrownBy(() -> late.insert(Row.of(2L, "a")).commit())
          .hasMessageContainingAll("db.t0", "UUID changed");
      assertThatThrownBy(old::newScan).hasMessageContaining("UUID changed");
      assertThat(files(folder)).isEqualTo(before);
      assertThat(rows(created)).isEmpty();
    }
  }

  @Test
  void aCommitWhoseReplyIsLostAndWhoseSnapshotHasExpiredIsNotMadeAgain() {
    Table table = newTable(folder, KEYLESS, "");
    Storage storage =
        LostReply.after(
            () -> {
              insert(table, Row.of(2L, "a"));
              table.cleanup().newExpiry().olderThan(Instant.now().plusSeconds(60)).commit();
            });

    assertThatThrownBy(() -> insert(reopen(table, storage), Row.of(1L, "a")))
        .isInstanceOf(CommitUnknownException.class);
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(Row.of(1L, "a"), Row.of(2L, "a"));
  }
}
