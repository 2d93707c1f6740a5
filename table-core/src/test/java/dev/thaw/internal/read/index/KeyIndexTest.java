package dev.thaw.internal.read.index;

import static dev.thaw.testing.Warehouse.KEYED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.encoding.RowBlock;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.RandomHistory;
import dev.thaw.testing.Residue;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyIndexTest {
  private static final List<Integer> BY_ID = List.of(1);
  private static final List<Integer> BY_VALUE = List.of(2);

  @TempDir Path folder;
  @TempDir Path disk;

  @ParameterizedTest
  @CsvSource({
    "1,'',2,equality,intact",
    "2,'truncate(1, v)',3,equality,intact",
    "3,'bucket(2, id)',2,position,intact",
    "4,'',3,position,damaged",
    "5,'truncate(1, v)',2,equality,damaged",
    "6,'',2,equality,full",
    "7,'',3,position,missing"
  })
  void findsWhatIcebergReadsInAnySnapshot(
      int seed, String partitioning, String version, String deletes, String trouble)
      throws IOException {
    Random random = new Random(seed);
    Table table = RandomHistory.newTable(folder, partitioning, version, deletes);
    List<Long> history = new RandomHistory(table, random).commit(20);
    ForeignTable.of(table).append(Row.of(1L, "twice"), Row.of(1L, "twice"), Row.of(2L, null));
    history.add(TableAccess.handle(table).refresh().history().current().id());
    Map<Long, List<Row>> expected = new HashMap<>();
    Workspace workspace =
        new Workspace(
            seed % 2 == 0 ? 100 : 1 << 20,
            trouble.equals("missing") ? disk.resolve("missing") : disk,
            trouble.equals("full") ? 700 : 1 << 30);
    for (List<Integer> key : List.of(BY_ID, BY_VALUE)) {
      IndexShape shape = shapeOf(table, key);
      try (KeyIndex low = index(table, within(table, shape, 0, 49), workspace);
          KeyIndex high = index(table, within(table, shape, 50, 127), workspace)) {
        for (int i = 0; i < 30; i++) {
          long snapshot = history.get(i < history.size() ? i : random.nextInt(history.size()));
          List<Row> rows = expected.computeIfAbsent(snapshot, id -> Judge.rows(table, id));
          List<Row> wanted = someKeys(random, rows);
          if (trouble.equals("damaged")) {
            damage(random);
          }
          List<Row> found = new ArrayList<>(find(table, low, snapshot, wanted));
          found.addAll(find(table, high, snapshot, wanted));
          int column = key.get(0) - 1;
          assertThat(found)
              .containsExactlyInAnyOrderElementsOf(
                  wanted.stream()
                      .flatMap(
                          probe ->
                              rows.stream()
                                  .filter(
                                      row -> Objects.equals(row.get(column), probe.get(column))))
                      .toList());
        }
      }
    }
  }

  private static List<Row> someKeys(Random random, List<Row> rows) {
    List<Row> keys = new ArrayList<>(List.of(Row.of(1L, "twice"), Row.of(2L, null)));
    for (int count = random.nextInt(60); count > 0; count--) {
      keys.add(
          rows.isEmpty() || random.nextBoolean()
              ? Row.of((long) random.nextInt(RandomHistory.KEYS), "bc" + random.nextInt(5))
              : rows.get(random.nextInt(rows.size())));
    }
    return keys;
  }

  private void damage(Random random) throws IOException {
    List<Path> files = Warehouse.files(disk);
    for (Path file : files) {
      byte[] bytes = Files.exists(file) ? Files.readAllBytes(file) : new byte[0];
      switch (bytes.length == 0 ? -1 : random.nextInt(8)) {
        case 0 -> Files.delete(file);
        case 1 -> Files.write(file, Arrays.copyOf(bytes, random.nextInt(bytes.length)));
        case 2 -> Files.write(files.get(random.nextInt(files.size())), bytes);
        case 3, 4 -> {
          bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
          Files.write(file, bytes);
        }
        default -> {}
      }
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {20_000, 64 << 20})
  void aLargeTableIsReadOnceAndNotAgainAfterARestart(long memoryBytes) {
    Table written = RandomHistory.newTable(folder, "", "2", "equality");
    for (int part = 0; part < 3; part++) {
      long first = part;

      Warehouse.insert(
          written, LongStream.range(0, 10_000).mapToObj(i -> rowOf(3 * i + first)).toList());
    }
    written.compaction().convertEqualityDeletes();
    long snapshot = written.currentSnapshot().orElseThrow().id();
    WatchedStorage storage = new WatchedStorage();
    Table table = Warehouse.reopen(written, storage);
    List<Row> all = LongStream.range(0, 30_000).mapToObj(KeyIndexTest::rowOf).toList();
    List<Row> few = List.of(rowOf(29_999), rowOf(0), rowOf(12_345));
    for (int run = 0; run < 2; run++) {
      try (KeyIndex index = index(table, shapeOf(table, BY_ID), new Workspace(memoryBytes, disk))) {
        index.expectManyLookups();
        assertThat(new HashSet<>(find(table, index, snapshot, all))).isEqualTo(new HashSet<>(all));
        assertThat(storage.takeOpenedRowFiles()).hasSize(run == 0 ? 3 : 0);
        assertThat(find(table, index, snapshot, few)).containsExactlyInAnyOrderElementsOf(few);
        assertThat(storage.takeOpenedRowFiles()).isEmpty();
      }
    }
    assertThat(Warehouse.files(disk)).hasSize(3);
    IndexFolder.sweep(Instant.now().plus(Duration.ofMinutes(11)));
    assertThat(Warehouse.files(disk)).isEmpty();
  }

  private static Row rowOf(long id) {
    return Row.of(id, "x".repeat(id % 5_000 == 0 ? 300_000 : (int) (id % 30)));
  }

  @Test
  void opensOnlyTheFilesWhoseBoundsAllowAKeyAndDropsThoseThatAreGone() {
    Table written = RandomHistory.newTable(folder, "", "2", "equality");
    Warehouse.insert(written, rowOf(1), rowOf(2));
    long snapshot = Warehouse.insert(written, rowOf(11), rowOf(12));
    WatchedStorage storage = new WatchedStorage();
    Table table = Warehouse.reopen(written, storage);
    try (KeyIndex index = index(table, shapeOf(table, BY_ID), new Workspace(1 << 20, disk))) {
      assertThat(find(table, index, snapshot, List.of(rowOf(12)))).containsExactly(rowOf(12));
      assertThat(Warehouse.files(disk)).as("after a single look-up").isEmpty();
      assertThat(find(table, index, snapshot, List.of(rowOf(11)))).containsExactly(rowOf(11));
      assertThat(storage.takeOpenedRowFiles()).hasSize(1);
      assertThat(Warehouse.files(disk)).hasSize(1);
      Compactions.rewrite(written).commit();
      TableMetadata metadata = TableAccess.handle(table).refresh();
      index.moveTo(metadata, metadata.history().current());
      assertThat(Warehouse.files(disk)).isEmpty();
    }
  }

  @Test
  void anIdleIndexLosesTheSegmentsOfDeletedFiles() throws IOException {
    Table table = RandomHistory.newTable(folder, "", "2", "equality");
    Warehouse.insert(table, rowOf(1));
    String gone = Compactions.files(table, ContentFile.Content.DATA).get(0).location();
    long snapshot = Warehouse.insert(table, rowOf(2));
    try (KeyIndex index = index(table, shapeOf(table, BY_ID), new Workspace(1 << 20, disk))) {
      index.expectManyLookups();
      assertThat(find(table, index, snapshot, List.of(rowOf(1), rowOf(2)))).hasSize(2);
      assertThat(Warehouse.files(disk)).hasSize(2);
      Files.delete(Path.of(gone));
      SegmentFiles.dropOrphans(Instant.now().plusSeconds(1));
      assertThat(Warehouse.files(disk)).hasSize(1);
    }
  }

  @Test
  void anErasureTakesTheSegmentsThatAClosedIndexHasLeft() {
    Table table = RandomHistory.newTable(folder, "", "2", "equality");
    Warehouse.insert(table, Row.of(1L, "secret"));
    long snapshot = Warehouse.insert(table, rowOf(2));
    try (KeyIndex index = index(table, shapeOf(table, BY_ID), new Workspace(1 << 20, disk))) {
      index.expectManyLookups();
      assertThat(find(table, index, snapshot, List.of(rowOf(1), rowOf(2)))).hasSize(2);
    }
    assertThat(Residue.of("secret", disk)).hasSize(1);
    table.cleanup().newErasure(Filter.equal("id", 1L)).force(true).commit();
    assertThat(Residue.of("secret", disk)).isEmpty();
    assertThat(Warehouse.files(disk)).hasSize(1);
  }

  @Test
  void keepsNothingInAFolderThatOthersCanOpen() throws IOException {
    Path shared = IndexFolder.in(disk);
    Files.setPosixFilePermissions(shared, PosixFilePermissions.fromString("rwxr-xr-x"));
    Table table = RandomHistory.newTable(folder, "", "2", "equality");
    long snapshot = Warehouse.insert(table, rowOf(1));
    try (KeyIndex index = index(table, shapeOf(table, BY_ID), new Workspace(1 << 20, disk))) {
      index.expectManyLookups();
      assertThat(find(table, index, snapshot, List.of(rowOf(1)))).containsExactly(rowOf(1));
    }
    assertThat(shared).isEmptyDirectory();
  }

  private static IndexShape shapeOf(Table table, List<Integer> key) {
    return IndexShape.of(KEYED.struct(), key, TableAccess.handle(table).metadata().layout());
  }

  private static IndexShape within(Table table, IndexShape shape, int first, int last) {
    return shape.within(shape.keyIds(), first, last, TableAccess.handle(table).metadata().layout());
  }

  private static KeyIndex index(Table table, IndexShape shape, Workspace workspace) {
    return new KeyIndex(TableAccess.handle(table), shape, workspace);
  }

  private static List<Row> find(Table table, KeyIndex index, long snapshot, List<Row> wanted) {
    TableMetadata metadata = TableAccess.handle(table).refresh();
    index.moveTo(metadata, metadata.history().snapshot(snapshot));
    Batch probes = Batch.empty(KEYED.struct());
    wanted.forEach(row -> JavaValues.appendRow(KEYED.struct(), probes, row));
    KeyList keys = new KeyList(KEYED.struct(), index.shape().keyIds());
    keys.add(probes);
    RowBlock block = new RowBlock(KEYED.struct());
    index.find(keys, (key, file, row) -> row.addTo(block));
    Batch found = Batch.empty(KEYED.struct());
    block.drainTo(found);
    return IntStream.range(0, found.size())
        .mapToObj(row -> JavaValues.row(KEYED.struct(), found, row))
        .toList();
  }
}
