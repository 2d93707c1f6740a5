package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableLoader;
import dev.thaw.catalog.TableName;
import dev.thaw.error.CorruptFileException;
import dev.thaw.error.NotFoundException;
import dev.thaw.error.StorageException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.operation.cleanup.Expirer;
import dev.thaw.internal.operation.stream.ChangeFollower;
import dev.thaw.internal.snapshot.archive.Archive;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.FolderStore;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OtherTables;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Change;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.testing.CountingStore;
import dev.thaw.testing.Edits;
import dev.thaw.testing.Judge;
import dev.thaw.testing.TableFiles;
import dev.thaw.testing.TestClock;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Time travel to the times between hourly tags, and what becomes of the archive that has them. */
class ArchiveTest {
  @TempDir Path folder;
  private Table table;
  private Cleanup cleanup;
  private TestClock clock;
  private Instant start;
  private final NavigableMap<Instant, List<Row>> truth = new TreeMap<>();

  /** Only the current snapshot and those of the last ten minutes stay in the metadata. */
  private void create(Schema schema, String... more) {
    String[] properties =
        Stream.concat(
                Stream.of(
                    "history.expire.auto.max-snapshots", "1",
                    "history.expire.auto.min-snapshot-age-ms", "600000"),
                Stream.of(more))
            .toArray(String[]::new);
    table = Warehouse.newTable(folder, schema, "bucket(2, id)", properties);
    cleanup = table.cleanup();
    clock = TestClock.of(table);
    start = clock.instant();
  }

  /** Each step changes a row, and some delete one by position or compact all files. */
  private void commitEvery(int minutes, int count) {
    for (int i = 0; i < count; i++) {
      clock.advance(Duration.ofMinutes(minutes));
      int step = truth.size();
      if (step % 7 == 6) {
        table.compaction().newRewrite().option("rewrite-all", "true").commit();
      } else if (step % 4 == 3) {
        Warehouse.deleteWhere(table, Filter.equal("v", "v" + (step - 2)));
      } else {
        insert(table, Row.of(step % 6L, "v" + step), Row.of(100L + step, "w" + step));
      }
      truth.put(clock.instant(), Warehouse.rows(table));
      cleanup.applyRetention();
    }
  }

  private Instant minute(int number) {
    return start.plus(Duration.ofMinutes(number));
  }

  private static List<Row> rowsAt(Table of, Instant time) {
    return of.newScan(of.snapshotAsOf(time).id()).rows().toList();
  }

  private void assertReads(Table of, int fromMinute, int untilMinute) {
    assertThat(truth.subMap(minute(fromMinute), minute(untilMinute))).isNotEmpty();
    truth
        .subMap(minute(fromMinute), minute(untilMinute))
        .forEach(
            (time, rows) ->
                assertThat(rowsAt(of, time))
                    .as("%s", time)
                    .containsExactlyInAnyOrderElementsOf(rows));
  }

  private void assertRefused(int minute) {
    assertThatThrownBy(() -> rowsAt(table, minute(minute)))
        .isInstanceOf(NotFoundException.class)
        .hasMessageMatching("Table db.t0: .*(nearest kept|oldest time available).*");
  }

  private List<Path> packs() {
    Path archive = Path.of(table.location(), "_history");
    return Files.exists(archive) ? Warehouse.files(archive) : List.of();
  }

  @ParameterizedTest
  @CsvSource({"true,2,equality", "true,3,position", "false,2,equality"})
  void everyTimeIsReadAndRolledBackTo(boolean keyed, String version, String deletes) {
    create(keyed ? KEYED : KEYLESS, "format-version", version, "write.upsert.deletes", deletes);
    commitEvery(7, 22);

    assertThat(table.snapshots()).hasSizeLessThan(7);
    assertReads(Warehouse.reopen(table, Storage.local()), 0, 999);
    assertThat(rowsAt(table, minute(84).minusMillis(1)))
        .containsExactlyInAnyOrderElementsOf(truth.get(minute(77)));
    assertThatThrownBy(() -> table.snapshotAsOf(minute(6)))
        .hasMessageContaining("oldest time available is " + minute(7));
    TableFiles.assertExact(table);

    // Before the first hourly tag, and after it with and without a compaction since.
    for (int minute : List.of(28, 91, 112)) {
      clock.advance(Duration.ofMinutes(1));
      long head = table.currentSnapshot().orElseThrow().id();
      Refs.Move move = table.refs().rollBackTo(minute(minute));
      assertThat(move.previousSnapshotId()).isEqualTo(head);
      assertThat(Judge.rows(table)).containsExactlyInAnyOrderElementsOf(truth.get(minute(minute)));
      truth.put(clock.instant(), truth.get(minute(minute)));
    }
    commitEvery(7, 4);
    assertReads(table, 140, 999);
    TableFiles.assertExact(table);
  }

  @Test
  void aWeekIsKeptAndThenFreed() {
    create(KEYED);
    commitEvery(25, 8);
    clock.advance(Duration.ofDays(7).minusMinutes(100));
    cleanup.applyRetention();

    assertReads(table, 100, 999);
    assertRefused(59);
    TableFiles.assertExact(table);

    clock.advance(Duration.ofHours(3));
    cleanup.applyRetention();
    assertThat(packs()).isEmpty();
    assertThat(table.snapshots()).hasSize(1);
    assertThat(table.properties()).doesNotContainKey("thaw.archive");
    TableFiles.assertExact(table);
  }

  @Test
  void anExpiryAndALookUpReadFewPacksHoweverManyThereAre() {
    create(KEYED);
    List<String> opened = new ArrayList<>();
    table =
        Warehouse.reopen(
            table,
            new WatchedStorage() {
              @Override
              public InputFile open(String location) {
                opened.add(location);
                return super.open(location);
              }
            });
    TableAccess.handle(table).useClock(clock);
    cleanup = table.cleanup();
    List<Long> ids = new ArrayList<>();
    for (int i = 0; i < 70; i++) {
      clock.advance(Duration.ofMinutes(i == 0 ? 1 : 15));
      ids.add(insert(table, Row.of(1L, "" + i)));
      opened.clear();
      cleanup.applyRetention();
      assertThat(opened).filteredOn(file -> file.endsWith(".pack")).hasSizeLessThan(2);
    }
    assertThat(packs()).hasSizeGreaterThan(64);

    for (int i : List.of(1, 50, 53, 66)) {
      opened.clear();
      assertThat(table.snapshotAsOf(minute(15 * i + 5)).id()).isEqualTo(ids.get(i));
      assertThat(opened).filteredOn(file -> file.endsWith(".pack")).hasSizeLessThan(4);
      assertThat(table.newScan(ids.get(i)).rows()).containsExactly(Row.of(1L, "" + i));
    }
    TableFiles.assertExact(table);
  }

  @Test
  void aFileOfManyBlocksComesBackWhole() {
    create(KEYED);
    Random random = new Random(1);
    clock.advance(Duration.ofMinutes(1));
    List<Row> rows =
        LongStream.range(0, 5_000)
            .mapToObj(id -> Row.of(id, new BigInteger(4_000, random).toString(32)))
            .toList();
    long id = insert(table, rows);
    table.edit().delete(Filter.all());
    clock.advance(Duration.ofMinutes(20));
    cleanup.applyRetention();

    assertThat(table.snapshots()).hasSize(1);
    assertThat(table.newScan(id).rows().collect(Collectors.toSet())).isEqualTo(Set.copyOf(rows));
  }

  @Test
  void aReadGoesOnWhileItsSnapshotMovesToTheArchive() {
    create(KEYED);
    commitEvery(7, 5);
    Scan archived = table.newScan(table.snapshotAsOf(minute(14)).id());
    Scan retained = table.newScan(table.snapshotAsOf(minute(28)).id());
    commitEvery(3, 8);

    assertThat(archived.rows()).containsExactlyInAnyOrderElementsOf(truth.get(minute(14)));
    assertThat(retained.rows()).containsExactlyInAnyOrderElementsOf(truth.get(minute(28)));
  }

  @Test
  void changesAndMetadataTablesBeginAndEndInTheArchive() {
    create(KEYED);
    commitEvery(7, 14);
    long first = table.snapshotAsOf(minute(7)).id();
    long second = table.snapshotAsOf(minute(14)).id();

    assertThat(Warehouse.changes(table, first, second))
        .containsExactlyInAnyOrder("+I[1, v1]", "+I[101, w1]");
    assertThat(table.inspect().changes().since(minute(14)).through(minute(15)).stream())
        .extracting(change -> change.change().toString())
        .containsExactlyInAnyOrder("+I[1, v1]", "+I[101, w1]");
    for (int minute : List.of(0, 7)) {
      assertThat(table.inspect().changes().since(minute(minute)).through(minute(8)).stream())
          .extracting(change -> change.change().toString())
          .containsExactlyInAnyOrder("+I[0, v0]", "+I[100, w0]");
    }
    List<Change> followed = new ArrayList<>();
    ChangeFollower.Start from = new ChangeFollower.Start(second, null, minute(15));
    try (ChangeFollower tail =
        new ChangeFollower(TableAccess.handle(table), from, List.of(), List.of())) {
      tail.readStep((kind, row) -> followed.add(new Change(kind, row)));
    }
    assertThat(followed)
        .containsExactlyInAnyOrderElementsOf(
            table.newDiff(second, table.snapshotAsOf(minute(84)).id()).changes().toList());
    assertThat(table.inspect().at(first).partitions().rows()).isNotEmpty();
  }

  @Test
  void anOlderSchemaIsKeptAndOneThatAnotherEngineRemovedIsRefused() throws IOException {
    create(KEYED);
    commitEvery(7, 2);
    table.alter().dropColumn("v").commit();
    for (long id = 0; id < 3; id++) {
      clock.advance(Duration.ofMinutes(11));
      insert(table, Row.of(id));
    }
    cleanup.applyRetention();
    cleanup.newExpiry().cleanExpiredMetadata(true).commit();
    assertReads(table, 0, 15);

    Table edited = Edits.metadata(table, json -> json.withArrayProperty("schemas").remove(0));
    assertThatThrownBy(() -> rowsAt(edited, minute(7))).isInstanceOf(NotFoundException.class);
  }

  @Test
  void anExpiryThatIsAskedForFreesTheArchiveUpToTheNextHour() {
    create(KEYED);
    commitEvery(10, 20);
    List<Path> before = packs();
    cleanup.newExpiry().olderThan(minute(100)).dryRun();
    cleanup.newExpiry().commit();
    assertThat(packs()).isEqualTo(before);

    cleanup.newExpiry().olderThan(minute(100)).commit();
    assertRefused(90);
    assertReads(table, 120, 999);
    TableFiles.assertExact(table);

    cleanup.newExpiry().olderThan(clock.instant()).commit();
    assertThat(packs()).isEmpty();
    TableFiles.assertExact(table);
  }

  @Test
  void theLossOfAnHourlyTagCostsTheHoursBesideIt() {
    create(KEYED);
    commitEvery(13, 19);
    cleanup.newExpiry().snapshot(table.snapshotAsOf(minute(120)).id()).commit();

    List.of(80, 120, 150).forEach(this::assertRefused);
    assertReads(table, 0, 60);
    assertReads(table, 180, 999);
  }

  @ParameterizedTest
  @CsvSource({
    "history.expire.auto.archive-age-ms,0",
    "history.expire.auto.hourly-tags,false",
    "history.expire.max-snapshot-age-ms,600000"
  })
  void retentionPropertiesFreeIt(String key, String value) {
    create(KEYED);
    commitEvery(13, 8);
    table.updateProperties(Map.of(key, value), Set.of());
    commitEvery(13, 3);

    assertThat(packs()).isEmpty();
    assertRefused(80);
    TableFiles.assertExact(table);
  }

  @Test
  void aShorterArchiveLeavesTheHoursAndATableWithOnlyHoursGainsOne() {
    create(KEYED, "history.expire.auto.archive-age-ms", "0");
    commitEvery(13, 8);
    table.updateProperties(Map.of("history.expire.auto.archive-age-ms", "7200000"), Set.of());
    commitEvery(13, 3);
    assertRefused(70);
    assertReads(table, 100, 999);

    commitEvery(13, 10);
    assertRefused(110);
    assertReads(table, 150, 999);
    assertThat(rowsAt(table, minute(60)))
        .containsExactlyInAnyOrderElementsOf(truth.get(minute(52)));
    TableFiles.assertExact(table);
  }

  @Test
  void aDamagedPackIsNeverReadAndALostArchiveBeginsAgain() throws IOException {
    create(KEYED);
    commitEvery(7, 8);
    Path oldest = packs().get(0);
    byte[] whole = Files.readAllBytes(oldest);
    int refused = 0;
    for (int at = 0; at < whole.length; at += whole.length / 40) {
      byte[] damaged = whole.clone();
      damaged[at] ^= 0x10;
      Files.write(oldest, damaged);
      try {
        assertReads(table, 7, 8);
      } catch (NotFoundException | CorruptFileException e) {
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(30);

    for (Path pack : packs()) {
      Files.delete(pack);
    }
    assertRefused(14);
    commitEvery(7, 5);
    assertRefused(14);
    assertReads(table, 56, 999);
  }

  @Test
  void icebergsExpiryShortensTheReachAndGivesNoOtherRows() {
    create(KEYED, "history.expire.auto.min-snapshot-age-ms", "0");
    // Iceberg refuses a table whose times are ahead of its clock.
    TableAccess.handle(table).useClock(InstantSource.system());
    for (long id = 0; id < 6; id++) {
      insert(table, Row.of(id % 3, "v" + id));
      Snapshot snapshot = table.currentSnapshot().orElseThrow();
      truth.put(snapshot.timestamp(), Warehouse.rows(table));
      if (id == 3) {
        TableAccess.handle(table).useClock(() -> Instant.now().plusSeconds(5));
        cleanup.applyRetention();
      }
    }
    assertThat(rowsAt(table, truth.firstKey())).isEqualTo(truth.firstEntry().getValue());
    table.compaction().newRewrite().option("rewrite-all", "true").commit();

    Judge.load(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertThatThrownBy(() -> rowsAt(table, truth.lowerKey(truth.lastKey())))
        .isInstanceOf(NotFoundException.class);
    truth.forEach(
        (time, rows) -> {
          try {
            assertThat(rowsAt(table, time)).containsExactlyInAnyOrderElementsOf(rows);
          } catch (NotFoundException e) {
            assertThat(e).hasMessageMatching(".*(nearest kept|oldest time available).*");
          }
        });
  }

  @Test
  void aMissingFileIsRefused() throws IOException {
    create(KEYED);
    commitEvery(13, 8);
    long hour = table.snapshotAsOf(minute(60)).id();
    for (Row file : table.inspect().at(hour).files().rows().toList()) {
      Files.delete(Locations.toPath((String) file.get(1)));
    }

    assertThatThrownBy(() -> rowsAt(table, minute(65)))
        .hasMessageContainingAll("db.t0", "is gone and the archive has no copy");
  }

  @Test
  void orphanCleanUpTakesOnlyPacksThatWereNeverCommitted() throws IOException {
    create(KEYED);
    commitEvery(13, 5);
    Path last = packs().get(packs().size() - 1);
    Path leftover = Files.copy(last, last.resolveSibling("9" + last.getFileName()));
    clock.advance(Duration.ofDays(4));

    assertThat(cleanup.newOrphanSearch().remove()).containsExactly(leftover.toString());
    assertReads(table, 0, 999);
  }

  @Test
  void anExpiryThatIsOvertakenOrLosesItsReplyLeavesOneArchive() {
    create(KEYED);
    commitEvery(4, 3);
    for (Table other :
        List.of(
            Interleaved.overtakenBy(table, () -> table.cleanup().applyRetention()),
            Interleaved.overtakenBy(table, () -> insert(table, Row.of(-1L, "late"))),
            Interleaved.losingReply(table))) {
      clock.advance(Duration.ofMinutes(6));
      TableAccess.handle(other).useClock(clock);
      other.cleanup().applyRetention();
      TableFiles.assertExact(table);
    }
    assertThat(packs()).isNotEmpty();
    assertReads(table, 0, 999);
  }

  @Test
  void anExpiryThatIsCommittedAndReportedAsRejectedKeepsItsPack() {
    create(KEYED);
    commitEvery(4, 5);
    MetadataStore honest = new FolderStore(Storage.local(), table.location());
    MetadataStore repeating =
        new MetadataStore() {
          @Override
          public Version load(Version known) {
            return honest.load(known);
          }

          @Override
          public Version swap(Version base, TableMetadata next) {
            honest.swap(base, next);
            return null;
          }
        };
    TableHandle proxied =
        new TableHandle("t", repeating, Storage.local(), honest.load(null), OtherTables.NONE);
    proxied.useClock(clock);
    clock.advance(Duration.ofMinutes(20));

    new Expirer(proxied).expireAutomatically();

    assertThat(table.snapshots()).hasSize(1);
    assertReads(table, 0, 999);
    TableFiles.assertExact(table);
  }

  @Test
  void aFailedCopyLeavesNoGapAndHoldsUpNothingThatIsTooOldToArchive() {
    create(KEYED);
    table.alter().setProperty("history.expire.auto.enabled", "false").commit();
    commitEvery(1, 2);
    clock.advance(Duration.ofDays(8));
    commitEvery(1, 1);
    clock.advance(Duration.ofDays(8));
    commitEvery(1, 5);
    table.alter().setProperty("history.expire.auto.enabled", "true").commit();
    clock.advance(Duration.ofMinutes(20));
    Table failing =
        Warehouse.reopen(
            table,
            new WatchedStorage() {
              @Override
              public InputFile open(String location) {
                if (location.endsWith(".parquet")) {
                  throw new StorageException("read", location, new IOException("timed out"));
                }
                return super.open(location);
              }
            });
    TableAccess.handle(failing).useClock(clock);

    assertThatThrownBy(() -> failing.cleanup().applyRetention()).hasMessageContaining("timed out");
    assertThat(table.snapshots()).hasSize(6);
    assertThat(packs()).isEmpty();
    cleanup.applyRetention();
    assertReads(table, 16 * 24 * 60, Integer.MAX_VALUE);
  }

  @Test
  void inAnObjectStoreFilesAreCopiedDeletedAndReadSideBySide() {
    CountingStore store = new CountingStore();
    try (Catalog catalog =
        Catalog.open(
            Map.of(
                "catalog-type", "jdbc",
                "uri", "jdbc:sqlite:" + folder.resolve("catalog.db"),
                "warehouse", "store://bucket"),
            store)) {
      catalog.createDatabase("db", Map.of());
      TableName name = new TableName("db", "t");
      table =
          catalog.createTable(
              name,
              KEYLESS,
              PartitionSpec.parse(KEYLESS, "id"),
              Map.of("history.expire.auto.max-snapshots", "1"));
      clock = TestClock.of(table);
      clock.advance(Duration.ofMinutes(1));
      List<Row> rows = LongStream.range(0, 100).mapToObj(id -> Row.of(id, "x")).toList();
      long id = insert(table, rows);
      table.edit().truncate();
      clock.advance(Duration.ofHours(2));

      CountingStore.Cost expiry = store.costOf(() -> table.cleanup().applyRetention());
      CountingStore.Cost scan =
          store.costOf(
              () ->
                  assertThat(catalog.loadTable(name).newScan(id).rows())
                      .containsExactlyInAnyOrderElementsOf(rows));

      assertThat(store.locations()).noneMatch(location -> location.endsWith(".parquet"));
      assertThat(expiry.roundTrips()).isLessThan(30);
      assertThat(scan.roundTrips()).isLessThan(30);
    }
  }

  @Test
  void aCopyOfTheFolderHasItsOwnArchive() throws IOException {
    create(KEYED);
    commitEvery(13, 8);
    Path moved = Files.move(Path.of(table.location()), folder.resolve("moved"));

    assertReads(TableLoader.fromLocation(moved.toString()).load(), 0, 999);
  }

  @Test
  void itIsListedAndDroppedWithoutExpiringAnything() {
    create(KEYED);
    commitEvery(13, 8);
    TableHandle handle = TableAccess.handle(table);
    List<Snapshot> snapshots = table.snapshots();
    assertThat(new Archive(handle.storage(), handle.metadata()).moments())
        .extracting(moment -> Instant.ofEpochMilli(moment.fromMillis()))
        .startsWith(minute(13), minute(26));

    new Expirer(handle).dropArchive();
    assertThat(packs()).isEmpty();
    assertThat(table.snapshots()).isEqualTo(snapshots);
  }
}
