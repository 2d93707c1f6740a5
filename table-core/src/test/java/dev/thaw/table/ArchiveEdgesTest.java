package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.error.StorageException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.cleanup.Expirer;
import dev.thaw.internal.operation.cleanup.ForcedExpiry;
import dev.thaw.internal.snapshot.archive.Recall;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Row;
import dev.thaw.testing.Edits;
import dev.thaw.testing.TestClock;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The archive beside rollbacks, other engines' commits, failures, and requests to remove data. */
class ArchiveEdgesTest {
  @TempDir Path folder;
  private Table table;
  private TableHandle handle;
  private TestClock clock;
  private Instant start;

  /** Only the current snapshot and those of the last ten minutes stay in the metadata. */
  @BeforeEach
  void createTable() {
    table =
        Warehouse.newTable(
            folder,
            KEYLESS,
            "",
            "history.expire.auto.max-snapshots",
            "1",
            "history.expire.auto.min-snapshot-age-ms",
            "600000");
    handle = TableAccess.handle(table);
    clock = TestClock.of(table);
    start = clock.instant();
  }

  private Instant minute(int number) {
    return start.plus(Duration.ofMinutes(number));
  }

  private void goTo(int minute) {
    clock.advance(Duration.between(clock.instant(), minute(minute)));
  }

  private static Row row(long id) {
    return Row.of(id, "v");
  }

  private long insertAt(int minute) {
    goTo(minute);
    return insert(table, row(minute));
  }

  /** As another engine's REPLACE TABLE does, after which the next commit has no parent. */
  private void replaceAt(int minute) {
    goTo(minute);
    CommitLoop.commit(
        handle,
        base -> {
          var refs = new HashMap<>(base.history().refs());
          refs.remove(History.MAIN);
          return base.withRefs(refs);
        });
  }

  private void expireAt(int minute) {
    goTo(minute);
    table.cleanup().applyRetention();
  }

  private List<String> changes(int since, int through) {
    return table.inspect().changes().since(minute(since)).through(minute(through)).stream()
        .map(change -> change.change().toString())
        .toList();
  }

  @Test
  void noHourlyTagIsMadeForATimeAfterAReplacementWithoutRows() {
    long first = insertAt(50);
    replaceAt(70);
    insertAt(130);
    insertAt(135);
    expireAt(150);

    assertThat(table.snapshotAsOf(minute(60)).id()).isEqualTo(first);
    assertThatThrownBy(() -> table.snapshotAsOf(minute(120))).hasMessageContaining("has expired");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "100"})
  void anHourWithoutATagCostsNeitherTheTimesBeforeItNorACopyOfTheTable(String metadataFiles) {
    table.alter().setProperty("write.metadata.previous-versions-max", metadataFiles).commit();
    insertAt(50);
    String oldFile = (String) table.inspect().files().rows().findFirst().orElseThrow().get(1);
    insertAt(70);
    long last = insertAt(90);
    replaceAt(100);
    insertAt(130);
    insertAt(135);
    WatchedStorage storage = new WatchedStorage();
    watchWith(storage);
    expireAt(150);
    assertThat(storage.takeOpenedRowFiles()).doesNotContain(oldFile);
    insertAt(200);
    expireAt(300);

    assertThat(table.newScan(table.snapshotAsOf(minute(75)).id()).rows())
        .containsExactlyInAnyOrder(row(50), row(70));
    assertThat(table.newScan(last).rows()).containsExactlyInAnyOrder(row(50), row(70), row(90));
    for (int emptied : List.of(101, 120, 125)) {
      assertThatThrownBy(() -> table.snapshotAsOf(minute(emptied)))
          .isInstanceOf(NotFoundException.class);
    }
    assertThat(table.newScan(table.snapshotAsOf(minute(131)).id()).rows())
        .containsExactly(row(130));
  }

  /** A commit that reads them in every attempt would keep losing to a busy sink. */
  @Test
  void anExpiryReadsTheMetadataOfAnHourBeforeAFastForwardOnce() {
    table.alter().setProperty("history.expire.auto.archive-age-ms", "0").commit();
    long first = insertAt(50);
    table.refs().newBranch("audit").create();
    goTo(55);
    table.edit().onBranch("audit").overwrite(Filter.all(), List.of(row(55)));
    String ofThatHour = handle.version().file();
    goTo(70);
    table.refs().fastForward(History.MAIN, "audit");
    List<String> opened = new CopyOnWriteArrayList<>();
    watchWith(
        new WatchedStorage() {
          @Override
          public InputFile open(String location) {
            opened.add(location);
            return super.open(location);
          }
        });
    expireAt(100);

    assertThat(opened).containsOnlyOnce(ofThatHour);
    assertThat(table.snapshotAsOf(minute(60)).id()).isEqualTo(first);
  }

  private void watchWith(Storage storage) {
    table = Warehouse.reopen(table, storage);
    handle = TableAccess.handle(table);
    handle.useClock(clock);
  }

  @Test
  void changesAfterARollbackLeaveOutWhatItUndid() {
    long first = insertAt(50);
    insertAt(55);
    goTo(65);
    table.refs().rollBackTo(first);
    insertAt(72);
    insertAt(75);
    insertAt(85);
    expireAt(100);

    assertThat(changes(70, 80)).containsExactlyInAnyOrder("+I[72, v]", "+I[75, v]");
  }

  @Test
  void changesSinceARollbackAreRefusedIfTheStateBeforeItIsLost() {
    long first = insertAt(1);
    long undone = insertAt(5);
    goTo(10);
    table.refs().rollBackTo(first);
    new Expirer(handle).expire(new ForcedExpiry(Set.of(undone), Set.of()), false);
    insertAt(15);
    expireAt(30);

    assertThatThrownBy(() -> changes(10, 20)).hasMessageContaining("cannot be known");
    assertThat(changes(11, 20)).containsExactly("+I[15, v]");
  }

  @ParameterizedTest
  @ValueSource(ints = {41, 43, 45, 55})
  void changesAcrossAReplacementOfTheTableStartAtTheirTime(int expiryMinute) {
    insertAt(1);
    insertAt(10);
    insertAt(32);
    replaceAt(34);
    insertAt(34);
    insertAt(40);
    expireAt(expiryMinute);

    assertThat(changes(33, 35))
        .containsExactlyInAnyOrder("-D[1, v]", "-D[10, v]", "-D[32, v]", "+I[34, v]");
    assertThat(changes(0, 15)).containsExactlyInAnyOrder("+I[1, v]", "+I[10, v]");
  }

  @Test
  void aTimeAfterAReplacementWithoutRowsIsNotArchivedWithTheOldOnes() {
    long first = insertAt(1);
    insertAt(10);
    replaceAt(15);
    insertAt(20);
    insertAt(25);
    expireAt(50);

    assertThat(table.snapshotAsOf(minute(5)).id()).isEqualTo(first);
    assertThatThrownBy(() -> table.snapshotAsOf(minute(17))).isInstanceOf(NotFoundException.class);
  }

  @Test
  void aCommitByASlowClockCostsNoEarlierTime() throws IOException {
    insertAt(1);
    insertAt(5);
    insertAt(20);
    table.edit().truncate();
    insertAt(40);
    // The log now says that the truncation came just before the commit that it follows.
    long early = minute(20).toEpochMilli() - 1;
    table =
        Edits.metadata(
            table,
            json -> ((ObjectNode) json.get("snapshot-log").get(3)).put("timestamp-ms", early));
    TableAccess.handle(table).useClock(clock);
    table.alter().setProperty("history.expire.auto.max-snapshots", "3").commit();
    expireAt(41);
    table.alter().setProperty("history.expire.auto.max-snapshots", "1").commit();
    expireAt(55);

    assertThat(table.newScan(table.snapshotAsOf(minute(6)).id()).rows())
        .containsExactlyInAnyOrder(row(1), row(5));
  }

  @Test
  void aSnapshotThatTheArchiveKeepsIsNotReportedAsExpired() {
    long archived = insertAt(1);
    long tagged = insertAt(5);
    table.refs().newTag("kept").create();
    insertAt(10);
    insertAt(15);
    expireAt(30);
    table.refs().dropTag("kept");

    for (long id : List.of(archived, tagged)) {
      assertThatThrownBy(table.cleanup().newExpiry().snapshot(id)::commit)
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContainingAll("archive", "older_than");
    }
    table.cleanup().newExpiry().snapshot(tagged).olderThan(minute(10)).commit();
    assertThatThrownBy(() -> table.newScan(tagged)).hasMessageContaining("has expired");
  }

  @Test
  void anArchiveThatCannotBeWrittenHoldsUpOnlySoManySnapshots() {
    Table denied =
        Warehouse.reopen(
            table,
            new WatchedStorage() {
              @Override
              public OutputStream create(String location) {
                if (location.endsWith(".pack")) {
                  throw new StorageException("write", location, new IOException("access denied"));
                }
                return super.create(location);
              }
            });
    TableAccess.handle(denied).useClock(clock);
    goTo(1);
    LongStream.range(0, 260).forEach(id -> insert(table, row(id)));
    goTo(30);

    assertThatThrownBy(denied.cleanup()::applyRetention).hasMessageContaining("access denied");

    assertThat(table.snapshots()).hasSize(4);
    assertThatThrownBy(() -> table.snapshotAsOf(minute(1))).hasMessageContaining("oldest time");
  }

  @Test
  void aDropDeletesThePacksThatTheTableNoLongerNames() {
    TableName name = new TableName("db", "t");
    try (Catalog catalog = Catalog.open(folder.resolve("other"))) {
      catalog.createDatabase("db", Map.of());
      table =
          catalog.createTable(
              name,
              KEYLESS,
              PartitionSpec.parse(KEYLESS, ""),
              Map.of("history.expire.auto.max-snapshots", "1"));
      TableAccess.handle(table).useClock(clock);
      insertAt(1);
      insertAt(2);
      expireAt(90);
      CommitLoop.commit(TableAccess.handle(table), base -> base.withProperty("thaw.archive", null));
      Path location = Path.of(table.location());
      assertThat(location.resolve("_history")).isNotEmptyDirectory();

      catalog.dropTable(name);

      assertThat(location).doesNotExist();
    }
  }

  /** A key index asks this to find out whether its copy of the file's rows has to go. */
  @Test
  void aRunningReadSeesThatAFileHasGoneWithTheArchive() {
    long archived = insertAt(1);
    String file = (String) table.inspect().files().rows().findFirst().orElseThrow().get(1);
    table.edit().truncate();
    expireAt(30);
    Storage past = Recall.ofSnapshots(archived).in(handle).storage();
    assertThat(past.status(file)).isNotNull();

    new Expirer(handle).dropArchive();

    assertThat(past.status(file)).isNull();
  }
}
