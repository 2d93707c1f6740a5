package dev.thaw.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.commit.FileChanges;
import dev.thaw.internal.snapshot.commit.SnapshotProducer;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.Forked;
import dev.thaw.testing.Warehouse;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Large jobs, each in a JVM with a heap of 512 MB. */
@EnabledIfSystemProperty(named = "thaw.long", matches = "true")
class SmallHeapTest {
  private static final long ROWS = 10_000_000;
  private static final Schema WIDE =
      Schema.builder()
          .required("id", Types.LONG)
          .required("version", Types.INT)
          .required("day", Types.DATE)
          .optional("name", Types.STRING)
          .optional("note", Types.STRING)
          .optional("amount", Types.decimal(12, 2))
          .optional("score", Types.DOUBLE)
          .optional("active", Types.BOOLEAN)
          .optional("at", Types.TIMESTAMPTZ)
          .optional("token", Types.UUID)
          .primaryKey("id")
          .build();

  @TempDir Path folder;

  @Test
  void diffsTenMillionRewrittenRows() throws Exception {
    run("diff");
  }

  @Test
  void commitsTenMillionKeysAtOnce() throws Exception {
    run("keys");
  }

  @Test
  void backfillsTwoThousandDaysInRandomOrder() throws Exception {
    run("backfill");
  }

  @Test
  void scansAfterFiveHundredUpsertCommits() throws Exception {
    run("upserts");
  }

  private void run(String job) throws Exception {
    try (Forked jvm =
        Forked.start(folder, List.of("-Xmx512m"), SmallHeapTest.class, job, folder.toString())) {
      jvm.assertSucceeds();
    }
  }

  public static void main(String[] args) {
    Path folder = Path.of(args[1]);
    switch (args[0]) {
      case "diff" -> diff(folder);
      case "keys" -> keys(folder);
      case "backfill" -> backfill(folder);
      default -> upserts(folder);
    }
  }

  private static void diff(Path folder) {
    Table table = Warehouse.newTable(folder, WIDE, "");
    long first = write(table, LongStream.range(0, ROWS), id -> 0);
    // Every row moves to a new file: of each thousand, one goes and ten change.
    write(
        table,
        LongStream.range(0, ROWS + 5000).filter(id -> id >= ROWS || id % 1000 != 1),
        id -> id % 100 == 0 ? 1 : 0);
    TableHandle handle = TableAccess.handle(table);
    TableMetadata metadata = handle.refresh();
    List<ContentFile> old =
        handle.manifests().manifestsOf(metadata.history().snapshot(first)).stream()
            .flatMap(
                manifest -> handle.manifests().liveEntries(manifest, metadata.layout()).stream())
            .map(ManifestEntry::file)
            .toList();
    SnapshotProducer removal = new SnapshotProducer(handle, CommitTarget.MAIN);
    CommitLoop.commit(
        handle, base -> removal.apply(base, new FileChanges(List.of(), old, Map.of())));

    Map<ChangeKind, Long> counts =
        table
            .newDiff(first, table.currentSnapshot().orElseThrow().id())
            .changes()
            .collect(Collectors.groupingBy(Change::kind, Collectors.counting()));
    assertThat(counts)
        .isEqualTo(
            Map.of(
                ChangeKind.INSERT,
                5000L,
                ChangeKind.DELETE,
                ROWS / 1000,
                ChangeKind.UPDATE_BEFORE,
                ROWS / 100,
                ChangeKind.UPDATE_AFTER,
                ROWS / 100));
  }

  private static void keys(Path folder) {
    Table table = Warehouse.newTable(folder, WIDE, "");
    write(table, shuffled(ROWS).limit(ROWS / 2), id -> 0);
    write(table, shuffled(ROWS), id -> 1);
    assertEachKeyOnce(table, ROWS, id -> 1);
  }

  private static void backfill(Path folder) {
    for (Schema schema : List.of(WIDE, new Schema(0, WIDE.struct(), List.of()))) {
      Table table = Warehouse.newTable(folder, schema, "days(day)");
      write(table, shuffled(ROWS / 2), id -> 0);
      assertThat(table.currentSnapshot().orElseThrow().summary())
          .containsEntry("added-data-files", "2000");
      assertEachKeyOnce(table, ROWS / 2, id -> 0);
    }
  }

  private static void upserts(Path folder) {
    Table table = Warehouse.newTable(folder, WIDE, "");
    int[] versions = new int[1_000_000];
    write(table, LongStream.range(0, versions.length), id -> 0);
    Random random = new Random(1);
    for (int commit = 1; commit <= 500; commit++) {
      int version = commit;
      write(table, random.longs(4000, 0, versions.length), id -> versions[(int) id] = version);
    }
    assertEachKeyOnce(table, versions.length, id -> versions[(int) id]);
  }

  /** Multiplying by a prime visits each number below the count once. */
  private static LongStream shuffled(long count) {
    return LongStream.range(0, count).map(i -> i * 2_654_435_761L % count);
  }

  private static long write(
      Table table, LongStream ids, java.util.function.LongToIntFunction version) {
    try (TableWriter writer = table.newWriter()) {
      ids.forEach(id -> writer.insert(row(id, version.applyAsInt(id))));
      return writer.commit().orElseThrow().id();
    }
  }

  private static Row row(long id, int version) {
    long mixed = id * 0x9E3779B97F4A7C15L;
    return Row.of(
        id,
        version,
        LocalDate.ofEpochDay(18_000 + id % 2000),
        "customer-" + id,
        id % 7 == 0 ? null : Long.toHexString(mixed),
        BigDecimal.valueOf(mixed % 1_000_000, 2),
        id / 3.0,
        id % 2 == 0,
        Instant.ofEpochSecond(1_700_000_000 + id),
        new UUID(mixed, id));
  }

  private static void assertEachKeyOnce(
      Table table, long count, java.util.function.LongToIntFunction version) {
    BitSet seen = new BitSet();
    table
        .newScan()
        .rows()
        .forEach(
            row -> {
              long id = (Long) row.get(0);
              if (seen.get((int) id) || !row.equals(row(id, version.applyAsInt(id)))) {
                throw new AssertionError("Wrong or repeated row " + row);
              }
              seen.set((int) id);
            });
    assertThat((long) seen.cardinality()).isEqualTo(count);
  }
}
