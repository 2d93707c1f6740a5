package dev.thaw.table;

import static dev.thaw.testing.Warehouse.deleteWhere;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.error.NotFoundException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.refs.RefChange;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.HourlyTags;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.testing.Judge;
import dev.thaw.testing.TableFiles;
import dev.thaw.testing.TestClock;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random histories under clean-up, against a model of what was current when. */
class RetentionModelTest {
  private static final Duration KEPT = Duration.ofHours(12);

  @TempDir Path folder;

  private final Map<Long, Set<Row>> rowsOf = new HashMap<>();
  private final NavigableMap<Long, Long> currentSince = new TreeMap<>();
  private Table table;
  private TestClock clock;

  @ParameterizedTest
  @CsvSource({"1, 2", "2, 3", "3, 2"})
  void neverGivesAWrongSnapshotNorLosesOrLeavesAFile(long seed, String formatVersion) {
    Random random = new Random(seed);
    table =
        Warehouse.newTable(
            folder,
            Warehouse.KEYED,
            "bucket(2, id)",
            "format-version",
            formatVersion,
            "commit.manifest.min-count-to-merge",
            "3",
            "history.expire.max-snapshot-age-ms",
            "" + KEPT.toMillis(),
            "history.expire.auto.max-snapshots",
            "3",
            "history.expire.auto.min-snapshot-age-ms",
            "600000");
    clock = TestClock.of(table);
    Cleanup cleanup = table.cleanup();
    write(table.newWriter(), random);
    noteCurrent();
    for (int step = 0; step < 80; step++) {
      clock.advance(Duration.ofMinutes(random.nextInt(10) == 0 ? 150 : 5 + 5 * random.nextInt(4)));
      List<Snapshot> snapshots = table.snapshots();
      long any = snapshots.get(random.nextInt(snapshots.size())).id();
      switch (random.nextInt(14)) {
        case 0 ->
            RefChange.commit(TableAccess.handle(table), "main", (base, main) -> main.movedTo(any));
        case 1 -> table.refs().newTag("tag" + random.nextInt(2)).at(any).createOrReplace();
        case 2 -> write(table.newWriter("side"), random);
        case 3 -> write(table.newStagedWriter("audit" + step), random);
        case 4 -> cleanup.rewriteManifests();
        case 5 -> deleteWhere(table, Filter.less("id", (long) random.nextInt(12)));
        case 6 -> table.compaction().newRewrite().option("rewrite-all", "true").commit();
        case 7 -> rollBackToAnyTime(random);
        default -> write(table.newWriter(), random);
      }
      noteCurrent();
      if (random.nextInt(3) > 0) {
        cleanup.applyRetention();
      }
      checkTimeTravel(random);
      if (step % 20 == 19) {
        checkFiles();
      }
    }
    assertThat(Judge.rows(table))
        .containsExactlyInAnyOrderElementsOf(rowsOf.get(currentSince.lastEntry().getValue()));
    assertThat(table.snapshots().size()).isLessThan(rowsOf.size() * 2 / 3);
    assertThat(HourlyTags.in(TableAccess.handle(table).refresh().history().refs())).isNotEmpty();
  }

  private void write(TableWriter writer, Random random) {
    try (writer) {
      for (int i = 0; i < 3; i++) {
        writer.insert(Row.of((long) random.nextInt(10), "v" + random.nextInt(100)));
      }
      noteRows(writer.commit().orElseThrow().id());
    }
  }

  private void rollBackToAnyTime(Random random) {
    long now = clock.millis();
    long time = random.nextLong(Math.max(currentSince.firstKey(), now - KEPT.toMillis()), now);
    table.refs().rollBackTo(Instant.ofEpochMilli(time));
    assertThat(Judge.rows(table))
        .containsExactlyInAnyOrderElementsOf(rowsOf.get(currentSince.floorEntry(time).getValue()));
  }

  private void noteCurrent() {
    long id = table.currentSnapshot().orElseThrow().id();
    currentSince.put(clock.millis(), id);
    noteRows(id);
  }

  private void noteRows(long id) {
    rowsOf.computeIfAbsent(id, unused -> table.newScan(id).rows().collect(Collectors.toSet()));
  }

  private void checkTimeTravel(Random random) {
    History history = TableAccess.handle(table).refresh().history();
    long now = clock.millis();
    long oldest = Math.max(currentSince.firstKey(), now - KEPT.toMillis());
    for (long hour = now - now % 3_600_000; hour >= oldest; hour -= 3_600_000) {
      assertThat(history.asOf(hour).id()).isEqualTo(currentSince.floorEntry(hour).getValue());
    }
    for (int i = 0; i < 6; i++) {
      long time = i == 0 ? oldest : random.nextLong(currentSince.firstKey(), now + 1);
      try {
        long id = table.snapshotAsOf(Instant.ofEpochMilli(time)).id();
        assertThat(id).isEqualTo(currentSince.floorEntry(time).getValue());
        if (i < 2) {
          assertThat(table.newScan(id).rows()).containsExactlyInAnyOrderElementsOf(rowsOf.get(id));
        }
      } catch (NotFoundException e) {
        assertThat(time).as(e.getMessage()).isLessThan(oldest);
        assertThat(e).hasMessageMatching(".*(nearest kept|oldest time available).*");
      }
    }
  }

  private void checkFiles() {
    TableFiles.assertExact(table);
    for (Snapshot snapshot : table.snapshots()) {
      assertThat(table.newScan(snapshot.id()).rows())
          .containsExactlyInAnyOrderElementsOf(rowsOf.get(snapshot.id()));
    }
    for (long id : currentSince.tailMap(clock.millis() - KEPT.toMillis()).values()) {
      assertThat(table.newScan(id).rows()).containsExactlyInAnyOrderElementsOf(rowsOf.get(id));
    }
    org.apache.iceberg.Table judged = Judge.load(table);
    currentSince.forEach(
        (time, id) ->
            assertThat(SnapshotUtil.nullableSnapshotIdAsOfTime(judged, time)).isIn(id, null));
  }

  @Test
  void writersAndTwoEagerCleanUpsRunSideBySide() throws Exception {
    table =
        Warehouse.newTable(
            folder,
            Warehouse.KEYED,
            "",
            "commit.retry.num-retries",
            "1000",
            "commit.retry.max-wait-ms",
            "20",
            "commit.manifest.min-count-to-merge",
            "3",
            "write.metadata.previous-versions-max",
            "1",
            "history.expire.auto.max-snapshots",
            "1",
            "history.expire.auto.min-snapshot-age-ms",
            "0");
    CountDownLatch writing = new CountDownLatch(2);
    List<Callable<Void>> work = new ArrayList<>();
    for (long first : List.of(0L, 30L)) {
      Table writer = Warehouse.reopen(table, Storage.local());
      Cleanup cleanup = Warehouse.reopen(table, Storage.local()).cleanup();
      work.add(
          () -> {
            try {
              LongStream.range(first, first + 30)
                  .forEach(id -> Warehouse.insert(writer, Row.of(id, "x")));
            } finally {
              writing.countDown();
            }
            return null;
          });
      work.add(
          () -> {
            while (!writing.await(5, TimeUnit.MILLISECONDS)) {
              cleanup.applyRetention();
              if (first == 0) {
                cleanup.rewriteManifests();
              }
            }
            return null;
          });
    }
    ExecutorService threads = Executors.newFixedThreadPool(work.size());
    try {
      for (Future<Void> done : threads.invokeAll(work)) {
        done.get();
      }
    } finally {
      threads.shutdownNow();
    }

    assertThat(Judge.rows(table)).hasSize(60);
    assertThat(TableFiles.present(table)).containsAll(TableFiles.needed(table));
  }
}
