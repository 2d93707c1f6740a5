package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.catalog.TableLoader;
import dev.thaw.error.MissingFileException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.testing.Edits;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.TableFiles;
import dev.thaw.testing.TestClock;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.ImmutableGenericPartitionStatisticsFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExpiryTest {
  private static final Instant FUTURE = Instant.parse("9999-01-01T00:00:00Z");
  private static final Row A = Row.of(1L, "a");
  private static final Row B = Row.of(2L, "b");
  private static final Row C = Row.of(3L, "c");

  @TempDir Path folder;

  private static Cleanup.Expired expireAll(Table table) {
    return table.cleanup().newExpiry().olderThan(FUTURE).commit();
  }

  private static List<Long> ids(Table table) {
    return table.snapshots().stream().map(Snapshot::id).toList();
  }

  private static long removeAll(Table table) {
    ForeignTable foreign = ForeignTable.of(table);
    return foreign.commit(
        foreign
            .iceberg()
            .newDelete()
            .deleteFromRowFilter(org.apache.iceberg.expressions.Expressions.alwaysTrue()));
  }

  private static long stage(Table table, String wapId, Row row) {
    try (TableWriter writer = table.newStagedWriter(wapId)) {
      return writer.insert(row).commit().orElseThrow().id();
    }
  }

  @Test
  void deletesWhatOnlyExpiredSnapshotsReachAndCountsIt() {
    Table table = newTable(folder, KEYED, "");
    insert(table, A);
    insert(table, B);
    removeAll(table);
    long last = insert(table, C);

    assertThat(expireAll(table)).isEqualTo(new Cleanup.Expired(3, 2, 0, 1, 6, 3, 0));
    assertThat(ids(table)).containsExactly(last);
    assertThat(Judge.rows(table)).containsExactly(C);
    TableFiles.assertExact(table);
    Path version = Edits.metadataFile(table);
    assertThat(expireAll(table)).isEqualTo(new Cleanup.Expired(0, 0, 0, 0, 0, 0, 0));
    assertThat(Edits.metadataFile(table)).isEqualTo(version);
  }

  @Test
  void keepsAFileThatAnExpiredSnapshotRemovedWhileAnOlderOneReadsIt() {
    Table table = newTable(folder, KEYLESS, "");
    long adding = insert(table, A);
    long removing = removeAll(table);
    insert(table, B);

    assertThat(table.cleanup().newExpiry().snapshot(removing).commit().dataFiles()).isZero();
    assertThat(ids(table)).hasSize(2).doesNotContain(removing);
    assertThat(Judge.rows(table, adding)).containsExactly(A);
    TableFiles.assertExact(table);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6})
  void expiresWhatIcebergWould(long seed) {
    Random random = new Random(seed);
    Table table = newTable(folder, KEYLESS, "");
    insert(table, A);
    for (int step = 0; step < 14; step++) {
      long any = ids(table).get(random.nextInt(ids(table).size()));
      var refs = Judge.load(table).manageSnapshots();
      String name = "r" + step;
      switch (random.nextInt(9)) {
        case 0 -> refs.createTag(name, any).commit();
        case 1 -> refs.createTag(name, any).setMaxRefAgeMs(name, 1).commit();
        case 2 -> refs.createBranch(name, any).setMinSnapshotsToKeep(name, 2).commit();
        case 3 -> refs.createBranch(name, any).setMaxSnapshotAgeMs(name, 1_000_000_000).commit();
        case 4 -> refs.setCurrentSnapshot(any).commit();
        default -> insert(table, Row.of((long) step, "x"));
      }
    }
    insert(table, B);
    Instant limit = table.snapshots().get(ids(table).size() / 2 + 1).timestamp();
    int count = 1 + random.nextInt(3);
    Set<Long> expected = new HashSet<>(ids(table));
    Judge.load(table)
        .expireSnapshots()
        .expireOlderThan(limit.toEpochMilli())
        .retainLast(count)
        .apply()
        .forEach(snapshot -> expected.remove(snapshot.snapshotId()));

    table.cleanup().newExpiry().olderThan(limit).retainLast(count).commit();

    assertThat(ids(table)).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(Judge.load(table).refs().values())
        .noneMatch(ref -> Objects.equals(ref.maxRefAgeMs(), 1L));
    TableFiles.assertExact(table);
  }

  @Test
  void takesItsDefaultsFromTheTable() {
    Table table =
        newTable(
            folder,
            KEYLESS,
            "",
            "history.expire.min-snapshots-to-keep",
            "2",
            "history.expire.max-ref-age-ms",
            "1000");
    TestClock clock = TestClock.of(table);
    table.refs().newTag("old").at(insert(table, A)).create();
    List<Long> kept = List.of(insert(table, B), insert(table, C));

    clock.advance(Duration.ofDays(6));
    assertThat(table.cleanup().newExpiry().commit().snapshots()).isZero();
    assertThat(Judge.load(table).refs()).containsOnlyKeys("main");
    clock.advance(Duration.ofDays(2));
    table.cleanup().newExpiry().commit();
    assertThat(ids(table)).isEqualTo(kept);
  }

  @Test
  void keepsAConsumersSnapshotsUntilItIsAbandoned() {
    Table table = newTable(folder, KEYED, "", "history.expire.max-ref-age-ms", "1");
    TestClock clock = TestClock.of(table);
    long pinned = insert(table, A);
    insert(table, B);
    long last = insert(table, C);
    NamedConsumer consumer = pin(table, pinned);

    clock.advance(Duration.ofHours(23));
    expireAll(table);
    assertThat(ids(table)).containsExactly(pinned, last);
    assertThat(Warehouse.changes(table, pinned, last))
        .containsExactlyInAnyOrder("+I[2, b]", "+I[3, c]");

    clock.advance(Duration.ofHours(2));
    expireAll(table);
    assertThat(ids(table)).containsExactly(last);
    assertThat(consumer.entryIn(TableAccess.handle(table).refresh()).hasExpired()).isTrue();
  }

  @Test
  void releasesAnAbandonedConsumerWhereOnlyOtherEnginesExpire() {
    Table table = newTable(folder, KEYED, "", "history.expire.auto.enabled", "false");
    TestClock clock = TestClock.of(table);
    NamedConsumer consumer = pin(table, insert(table, A));

    table.cleanup().applyRetention();
    assertThat(Judge.load(table).refs()).hasSize(2);

    clock.advance(Duration.ofDays(2));
    table.cleanup().applyRetention();
    assertThat(Judge.load(table).refs()).containsOnlyKeys("main");
    assertThat(consumer.entryIn(TableAccess.handle(table).refresh()).hasExpired()).isTrue();
  }

  private static NamedConsumer pin(Table table, long snapshotId) {
    NamedConsumer consumer = new NamedConsumer("c");
    LaneLayout layout = new LaneLayout(null, "main", LaneLayout.Kind.KEYED, 1, List.of(1), "");
    Lane lane =
        Lane.at(layout, 0, new dev.thaw.internal.snapshot.consumer.Position(snapshotId, -1), 0);
    NamedConsumer.Entry entry =
        new NamedConsumer.Entry(
            "owner",
            TableAccess.handle(table).nowMillis(),
            Duration.ofDays(1).toMillis(),
            List.of(lane));
    CommitLoop.commit(
        TableAccess.handle(table), base -> consumer.update(base, entry, Set.of(snapshotId)));
    return consumer;
  }

  @Test
  void keepsOrExpiresAStagedChainWhole() {
    Table table = newTable(folder, KEYLESS, "");
    TestClock clock = TestClock.of(table);
    insert(table, A);
    long start = insert(table, A);
    long first = stage(table, "audit", B);
    Instant between = clock.advance(Duration.ofHours(1));
    long second = stage(table, "audit", C);
    long head = insert(table, A);

    table.cleanup().newExpiry().olderThan(between).commit();
    assertThat(ids(table)).containsExactly(start, first, second, head);
    assertThatThrownBy(() -> table.cleanup().newExpiry().snapshot(first).commit())
        .hasMessageContainingAll("db.t0", "'audit'", "all of them or none");

    assertThat(expireAll(table).dataFiles()).isEqualTo(2);
    assertThat(ids(table)).containsExactly(head);
    TableFiles.assertExact(table);
  }

  @Test
  void keepsTheFilesOfAStagedSnapshotThatWasCherryPicked() {
    Table table = newTable(folder, KEYLESS, "");
    insert(table, A);
    long staged = stage(table, "audit", B);
    insert(table, C);
    Judge.load(table).manageSnapshots().cherrypick(staged).commit();

    assertThat(expireAll(table).dataFiles()).isZero();
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(A, B, C);
    TableFiles.assertExact(table);
  }

  @Test
  void refusesWhatItCannotDoAndChangesNothing() {
    Table table = newTable(folder, KEYLESS, "");
    long tagged = insert(table, A);
    table.refs().newTag("keep").create();
    insert(table, B);
    long head = insert(table, C);
    Cleanup cleanup = table.cleanup();

    assertThatThrownBy(() -> cleanup.newExpiry().olderThan(FUTURE).snapshot(tagged).commit())
        .hasMessageContainingAll("db.t0", "[keep]");
    assertThatThrownBy(() -> cleanup.newExpiry().snapshot(head).commit())
        .hasMessageContaining("[main]");
    assertThatThrownBy(() -> cleanup.newExpiry().snapshot(42).commit())
        .hasMessageContaining("Snapshot 42 does not exist");
    assertThatThrownBy(() -> cleanup.newExpiry().retainLast(0)).hasMessageContaining("at least 1");
    Table pinned = TableLoader.fromLocation(Edits.metadataFile(table).toString()).load();
    assertThatThrownBy(() -> expireAll(pinned)).hasMessageContaining("read-only");
    table.updateProperties(Map.of("gc.enabled", "false"), Set.of());
    assertThatThrownBy(() -> expireAll(table)).hasMessageContainingAll("db.t0", "'gc.enabled'");
    assertThat(ids(table)).hasSize(3);
    TableFiles.assertExact(table);
  }

  @Test
  void removesTheStatisticsOfExpiredSnapshots() throws IOException {
    Table table = newTable(folder, KEYLESS, "");
    Path own = Files.createFile(Path.of(table.location(), "metadata", "own.stats"));
    Path shared = Files.createFile(own.resolveSibling("shared.stats"));
    Path partitions = Files.createFile(own.resolveSibling("partitions.parquet"));
    long first = insert(table, A);
    for (var entry :
        Map.of(first, own, insert(table, B), shared, insert(table, C), shared).entrySet()) {
      Judge.load(table)
          .updateStatistics()
          .setStatistics(
              new GenericStatisticsFile(
                  entry.getKey(), entry.getValue().toString(), 0, 0, List.of()))
          .commit();
    }
    Judge.load(table)
        .updatePartitionStatistics()
        .setPartitionStatistics(
            ImmutableGenericPartitionStatisticsFile.builder()
                .snapshotId(first)
                .path(partitions.toString())
                .fileSizeInBytes(0)
                .build())
        .commit();

    assertThat(expireAll(table).statisticsFiles()).isEqualTo(2);
    assertThat(Judge.load(table).statisticsFiles()).hasSize(1);
    assertThat(Judge.load(table).partitionStatisticsFiles()).isEmpty();
    assertThat(shared).exists();
    TableFiles.assertExact(table);
  }

  @Test
  void keepsAPuffinFileUntilItsLastVectorIsGone() {
    ForeignTable foreign = ForeignTable.create(folder, KEYLESS, "", "format-version", "3");
    Table table = foreign.thaw();
    foreign.append(A, B);
    foreign.append(B, C);
    List<DataFile> files = foreign.tasks().stream().map(task -> task.file()).toList();
    List<DeleteFile> vectors =
        foreign.vectors(Map.of(files.get(0), List.of(0L), files.get(1), List.of(0L)));
    foreign.addDeletes(vectors);

    foreign.commit(foreign.iceberg().newRowDelta().removeDeletes(vectors.get(0)));
    assertThat(expireAll(table).positionDeleteFiles()).isZero();
    assertThat(Judge.rows(table)).hasSize(3);

    foreign.commit(foreign.iceberg().newRowDelta().removeDeletes(vectors.get(1)));
    assertThat(expireAll(table).positionDeleteFiles()).isEqualTo(1);
    TableFiles.assertExact(table);
    assertThat(Warehouse.files(folder.resolve("data"))).as("files and their checksums").hasSize(4);
  }

  @Test
  void leavesFilesOutsideTheTablesFolders() {
    Table owner = newTable(folder, KEYLESS, "");
    insert(owner, A);
    DataFile file = ForeignTable.of(owner).tasks().get(0).file();
    Path elsewhere = folder.resolve("elsewhere");
    Table table = newTable(folder, KEYLESS, "", "write.data.path", elsewhere.toString());
    insert(table, B);
    Judge.load(table)
        .newAppend()
        .appendFile(file)
        .appendFile(at(file, file.location().replace("/t0/", "/t1/../t0/")))
        .commit();
    removeAll(table);

    assertThat(expireAll(table).dataFiles()).isEqualTo(1);
    assertThat(Warehouse.files(elsewhere)).isEmpty();
    assertThat(Judge.rows(owner)).containsExactly(A);
  }

  private static DataFile at(DataFile file, String location) {
    return DataFiles.builder(org.apache.iceberg.PartitionSpec.unpartitioned())
        .copy(file)
        .withPath(location)
        .build();
  }

  @ParameterizedTest
  @ValueSource(strings = {"file:%s/db/", "file://%s/db/", "%s//db/./", "%s/link/"})
  void keepsAFileThatARetainedSnapshotSpellsAnotherWay(String spelling) throws IOException {
    Table table = newTable(folder, KEYLESS, "");
    Files.createSymbolicLink(folder.resolve("link"), folder.resolve("db"));
    insert(table, A);
    DataFile file = ForeignTable.of(table).tasks().get(0).file();
    removeAll(table);
    String respelled = file.location().replace(folder + "/db/", spelling.formatted(folder));
    Judge.load(table).newAppend().appendFile(at(file, respelled)).commit();

    assertThat(expireAll(table).dataFiles()).isZero();
    assertThat(Warehouse.rows(table)).containsExactly(A);
  }

  @Test
  void refusesInACopyOfATable() throws IOException {
    Table table = newTable(folder, KEYLESS, "");
    insert(table, A);
    removeAll(table);
    Path original = Path.of(table.location());
    Path copy = folder.resolve("copy");
    for (Path file : Warehouse.files(original)) {
      Path target = copy.resolve(original.relativize(file));
      Files.createDirectories(target.getParent());
      Files.copy(file, target);
    }
    Table copied = TableLoader.fromLocation(copy.toString()).load();

    assertThatThrownBy(() -> expireAll(copied)).hasMessageContaining("it is a copy");
    assertThatThrownBy(() -> copied.cleanup().newOrphanSearch().remove())
        .hasMessageContaining("it is a copy");
    TableFiles.assertExact(table);

    Path link = Files.createSymbolicLink(folder.resolve("link"), original);
    assertThat(expireAll(TableLoader.fromLocation(link.toString()).load()).dataFiles())
        .isEqualTo(1);
  }

  @Test
  void expiresADamagedSnapshotButStopsAtARetainedOne() throws IOException {
    Table table = newTable(folder, KEYLESS, "");
    insert(table, A);
    long damaged = insert(table, B);
    Path list = Edits.manifestList(table);
    long last = insert(table, C);
    Files.delete(list);
    Table opened = Warehouse.reopen(table, Storage.local());

    assertThatThrownBy(() -> opened.cleanup().newExpiry().olderThan(FUTURE).retainLast(2).commit())
        .isInstanceOf(MissingFileException.class);
    assertThat(ids(table)).hasSize(3).contains(damaged);
    expireAll(opened);
    assertThat(ids(table)).containsExactly(last);
    TableFiles.assertExact(table);
  }

  @ParameterizedTest
  @ValueSource(strings = {"tag", "branch", "rollback", "consumer"})
  void keepsASnapshotThatIsClaimedWhileItCommits(String claim) {
    Table table = newTable(folder, KEYLESS, "");
    long old = insert(table, A);
    removeAll(table);
    insert(table, B);

    expireAll(
        Interleaved.overtakenBy(
            table,
            () -> {
              switch (claim) {
                case "tag" -> table.refs().newTag("t").at(old).create();
                case "branch" -> table.refs().newBranch("b").at(old).create();
                case "rollback" -> Judge.load(table).manageSnapshots().rollbackTo(old).commit();
                default -> pin(table, old);
              }
            }));

    assertThat(Judge.rows(table, old)).containsExactly(A);
    assertThat(ids(table)).hasSizeLessThan(3);
    TableFiles.assertExact(table);
  }

  @Test
  void aTagThatComesTooLateFails() {
    Table table = newTable(folder, KEYLESS, "");
    long old = insert(table, A);
    removeAll(table);
    Table late = Interleaved.overtakenBy(table, () -> expireAll(table));

    assertThatThrownBy(() -> late.refs().newTag("t").at(old).create())
        .hasMessageContaining("has expired");
    TableFiles.assertExact(table);
  }

  @Test
  void aWriteThatItOvertakesCommits() {
    Table table = newTable(folder, KEYED, "");
    insert(table, A);
    insert(
        Interleaved.overtakenBy(
            table,
            () -> {
              insert(table, B);
              table.cleanup().rewriteManifests();
              expireAll(table);
            }),
        C);

    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(A, B, C);
    TableFiles.assertExact(table);
  }

  @Test
  void finishesAfterALostReplyAndBesideAnotherExpiry() {
    Table table = newTable(folder, KEYLESS, "");
    insert(table, A);
    removeAll(table);
    assertThat(expireAll(Interleaved.losingReply(table)).dataFiles()).isEqualTo(1);
    TableFiles.assertExact(table);

    insert(table, B);
    expireAll(
        Interleaved.followedBy(
            table,
            () -> {
              removeAll(table);
              insert(table, C);
              expireAll(table);
            }));
    assertThat(Judge.rows(table)).containsExactly(C);
    TableFiles.assertExact(table);
  }

  @Test
  void expiresInFormatVersion1() {
    ForeignTable foreign = ForeignTable.create(folder, KEYLESS, "", "format-version", "1");
    foreign.append(A);
    removeAll(foreign.thaw());
    foreign.append(B);

    assertThat(expireAll(foreign.thaw()).dataFiles()).isEqualTo(1);
    assertThat(Judge.rows(foreign.thaw())).containsExactly(B);
    TableFiles.assertExact(foreign.thaw());
  }

  @Test
  void removesUnusedSchemasAndSpecsButNotThoseThatDeletesNeed() {
    ForeignTable foreign = ForeignTable.create(folder, KEYLESS, "");
    org.apache.iceberg.Table judged = foreign.iceberg();
    foreign.append(A, B);
    foreign.addDeletes(foreign.equalityDeletes(judged.spec(), List.of("v"), false, List.of(A)));
    judged
        .updateSpec()
        .addField(org.apache.iceberg.expressions.Expressions.bucket("id", 2))
        .commit();
    judged.updateSpec().addField("id").commit();
    judged.updateSchema().deleteColumn("v").commit();
    judged.updateSchema().renameColumn("id", "key").commit();
    foreign.append(Row.of(3L));
    Table table = foreign.thaw();

    table.cleanup().newExpiry().olderThan(FUTURE).cleanExpiredMetadata(true).commit();

    assertThat(Judge.load(table).specs()).containsOnlyKeys(0, 2);
    assertThat(Judge.load(table).schemas()).containsOnlyKeys(0, 2);
    assertThat(Warehouse.rows(table)).containsExactlyInAnyOrder(Row.of(2L), Row.of(3L));
  }
}
