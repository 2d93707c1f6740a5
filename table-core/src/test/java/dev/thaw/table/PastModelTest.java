package dev.thaw.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.error.NotFoundException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.cleanup.Expirer;
import dev.thaw.internal.operation.cleanup.ForcedExpiry;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.CommittedChange;
import dev.thaw.row.Row;
import dev.thaw.testing.TestClock;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random histories in which other engines expire snapshots and replace the table. A read of the
 * past may then be refused, but never gives other rows than the model's.
 */
class PastModelTest {
  @TempDir Path folder;

  private final NavigableMap<Long, Set<Row>> truth = new TreeMap<>(Map.of(0L, Set.of()));
  private Random random;
  private Table table;
  private TableHandle handle;
  private TestClock clock;
  private boolean replacesWithoutRows;
  private int answered;

  /**
   * By default, two in which a range of changes starts before a rollback or fast-forward, and one
   * in which replacements leave the table empty for a while.
   */
  static LongStream seeds() {
    Long count = Long.getLong("thaw.seeds");
    return count == null ? LongStream.of(4, 34, 5) : LongStream.range(0, count);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aTimeOrARangeOfChangesIsRightOrRefused(long seed) {
    random = new Random(seed);
    replacesWithoutRows = seed % 5 < 2;
    table =
        Warehouse.newTable(
            folder,
            Warehouse.KEYED,
            "",
            "format-version",
            seed % 2 == 0 ? "2" : "3",
            "write.upsert.deletes",
            seed % 3 == 1 ? "position" : "equality",
            "write.metadata.previous-versions-max",
            seed % 5 == 0 ? "2" : "100",
            "history.expire.auto.max-snapshots",
            "2",
            "history.expire.auto.min-snapshot-age-ms",
            "600000");
    handle = TableAccess.handle(table);
    clock = TestClock.of(table);
    long start = clock.millis();
    clock.advance(Duration.ofSeconds(1));
    for (int step = 0; step < 40; step++) {
      clock.advance(Duration.ofMinutes(random.nextInt(12) == 0 ? 90 : 5 + 5 * random.nextInt(3)));
      change(step, start);
      truth.put(clock.millis(), Set.copyOf(Warehouse.rows(table)));
      if (random.nextInt(3) > 0) {
        table.cleanup().applyRetention();
      }
      for (int i = 0; i < 3; i++) {
        long one = timeSince(start);
        long other = timeSince(start);
        unlessRefused(() -> checkTime(one));
        unlessRefused(() -> checkRange(Math.min(one, other), Math.max(one, other)));
      }
    }
    assertThat(answered).isGreaterThan(40);
  }

  /** Often the very time of a commit, or of a full hour. */
  private long timeSince(long start) {
    long time = random.nextLong(start, clock.millis() + 1);
    return random.nextBoolean()
        ? time
        : time - time % Duration.ofMinutes(5).toMillis() + 1_000L * random.nextInt(2);
  }

  private void change(int step, long start) {
    History history = handle.refresh().history();
    List<Long> ids = List.copyOf(history.snapshots().keySet());
    long any = ids.isEmpty() ? 0 : ids.get(random.nextInt(ids.size()));
    switch (ids.isEmpty() ? -1 : random.nextInt(16)) {
      case 0 -> table.refs().rollBackTo(any);
      case 1 -> unlessRefused(() -> rollBackTo(timeSince(start)));
      case 2 -> table.refs().newTag("tag" + random.nextInt(2)).at(any).createOrReplace();
      case 3 -> write(table.newWriter("side"));
      case 4 -> write(table.newStagedWriter("audit" + step));
      case 5 -> table.refs().dropBranch("side");
      case 6 -> Warehouse.deleteWhere(table, Filter.less("id", (long) random.nextInt(8)));
      case 7 -> table.compaction().newRewrite().option("rewrite-all", "true").commit();
      case 8 -> new Expirer(handle).expire(new ForcedExpiry(Set.of(any), Set.of()), false);
      case 9 -> {
        Map<String, StoredRef> refs = new HashMap<>(history.refs());
        refs.remove(History.MAIN);
        CommitLoop.commit(handle, base -> base.withRefs(refs));
        if (replacesWithoutRows) {
          truth.put(clock.millis(), Set.of());
          clock.advance(Duration.ofMinutes(random.nextBoolean() ? 10 : 70));
        }
        write(table.newWriter());
      }
      case 10 -> {
        write(table.newWriter("next"));
        clock.advance(Duration.ofMinutes(20));
        table.refs().fastForward(History.MAIN, "next");
        table.refs().dropBranch("next");
      }
      default -> write(table.newWriter());
    }
  }

  private void write(TableWriter writer) {
    try (writer) {
      for (int i = 0; i < 2; i++) {
        writer.insert(Row.of((long) random.nextInt(8), "v" + random.nextInt(100)));
      }
      writer.commit();
    }
  }

  private void unlessRefused(Runnable read) {
    try {
      read.run();
      answered++;
    } catch (NotFoundException e) {
      assertThat(e)
          .hasMessageMatching(".*(nearest kept|oldest time available|cannot be known|no rows).*");
    }
  }

  private Set<Row> rowsAt(long millis) {
    return truth.floorEntry(millis).getValue();
  }

  private void rollBackTo(long millis) {
    table.refs().rollBackTo(Instant.ofEpochMilli(millis));
    assertThat(Warehouse.rows(table)).containsExactlyInAnyOrderElementsOf(rowsAt(millis));
  }

  private void checkTime(long millis) {
    assertThat(table.newScan(table.snapshotAsOf(Instant.ofEpochMilli(millis)).id()).rows())
        .containsExactlyInAnyOrderElementsOf(rowsAt(millis));
  }

  /** The changes lead from the first state to the last, and only through states of the range. */
  private void checkRange(long since, long through) {
    Changes range = table.inspect().changes().since(Instant.ofEpochMilli(since));
    boolean toNow = random.nextInt(4) == 0;
    long end = toNow ? clock.millis() : through;
    range = toNow ? range : range.through(Instant.ofEpochMilli(end));
    range = random.nextInt(4) == 0 ? range.net() : range;
    Set<Row> rows = new HashSet<>(rowsAt(since - 1));
    Collection<Set<Row>> states = truth.subMap(since, true, end, true).values();
    for (List<CommittedChange> step :
        range.stream()
            .collect(
                Collectors.groupingBy(CommittedChange::ordinal, TreeMap::new, Collectors.toList()))
            .values()) {
      for (CommittedChange committed : step) {
        Change change = committed.change();
        boolean adds =
            change.kind() == ChangeKind.INSERT || change.kind() == ChangeKind.UPDATE_AFTER;
        assertThat(adds ? rows.add(change.row()) : rows.remove(change.row()))
            .as("%s", change)
            .isTrue();
      }
      assertThat(states).as("from %s to %s", since, end).contains(rows);
    }
    assertThat(rows).as("from %s to %s", since, end).isEqualTo(rowsAt(end));
  }
}
