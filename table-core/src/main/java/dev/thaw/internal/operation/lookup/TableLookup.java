package dev.thaw.internal.operation.lookup;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.spill.ExternalSorter;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.read.diff.RowText;
import dev.thaw.internal.read.index.KeyList;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One subtask's side of a lookup join: it finds the rows with one key at a time. All rows of a
 * probe come from one snapshot. Not thread-safe, except for the figures that metrics read.
 */
public final class TableLookup implements AutoCloseable {
  private static final int MAX_ATTEMPTS = 3;

  /** The snapshots that probes see. */
  public sealed interface Version extends Serializable {}

  /** One snapshot, or null for no rows. */
  public record Fixed(@Nullable Long snapshotId) implements Version {}

  /**
   * A branch as it was at most an interval ago.
   *
   * @param maxFailures how many polls in a row may fail; negative for any
   */
  public record Newest(String branch, Duration interval, int maxFailures) implements Version {}

  /**
   * What a join looks up. Make it with {@link #of}.
   *
   * @param stored the query's columns, then any others of the unique key
   * @param read those, then any others of the condition
   * @param key the columns that a probe gives, which are among the query's
   * @param rounding see {@link dev.thaw.internal.read.index.KeyRounding}
   * @param uniqueIds the key that the rest of the job takes to be unique; empty for none
   * @param shareIds the fields by whose hash subtasks can divide the keys; empty if they cannot
   */
  public record Plan(
      @Nullable String tableUuid,
      Version version,
      Query query,
      StructType stored,
      StructType read,
      StructType key,
      Map<Integer, Long> rounding,
      List<Integer> uniqueIds,
      List<Integer> shareIds)
      implements Serializable {

    public static Plan of(
        TableMetadata metadata,
        Version version,
        Query query,
        StructType key,
        Map<Integer, Long> rounding,
        List<Integer> uniqueIds) {
      List<Integer> keyIds = idsOf(key);
      // The sink names its files by the hash of the primary key, so a share can skip the others'.
      List<Integer> primary = metadata.schema().keyIds();
      List<Integer> hashed = !primary.isEmpty() && keyIds.containsAll(primary) ? primary : keyIds;
      StructType stored = Projections.plus(query.columns(), uniqueIds, metadata.layout());
      return new Plan(
          metadata.uuid(),
          version,
          query,
          stored,
          Projections.plus(stored, query.condition().fieldIds(), metadata.layout()),
          key,
          Map.copyOf(rounding),
          uniqueIds.stream().sorted().toList(),
          hashed.stream().filter(id -> !rounding.containsKey(id)).toList());
    }

    private static List<Integer> idsOf(StructType columns) {
      return columns.fields().stream().map(Field::id).sorted().toList();
    }

    List<Integer> keyIds() {
      return idsOf(key);
    }

    /** Maps a number of subtasks to the one that holds the key which is then in the batch. */
    public IntUnaryOperator subtaskOf(Batch probe) {
      IntSupplier slice = sliceOf(probe);
      return subtasks -> KeyHash.shardOf(slice.getAsInt(), subtasks);
    }

    private IntSupplier sliceOf(Batch probe) {
      KeyCodec.Encoder encoder = new KeyCodec(key, shareIds).over(probe);
      ByteBuilder bytes = new ByteBuilder();
      return () -> KeyHash.slice(encoder.keyOf(0, bytes));
    }
  }

  private final TableHandle table;
  private final Plan plan;
  private final Workspace workspace;
  private final Batch probe;
  private final LongSupplier clock;
  private final HeadPoller poller;
  private final SubtaskIndex index;
  private final KeyList keys;
  private final Matches matches;
  private final RecentAnswers recent;
  private final boolean byUniqueKey;
  private volatile HeadPoller.@Nullable Head head;
  private volatile long lastRefreshNanos;

  /**
   * Nothing is read before the first probe.
   *
   * @param probe the batch of the plan's key in which the caller puts each probe, as its only row
   * @param subtasks among which probes are meant to be divided by {@link Plan#subtaskOf}, or 1
   * @param clock gives nanoseconds, like {@link System#nanoTime}
   */
  public TableLookup(
      TableHandle table,
      Plan plan,
      Workspace workspace,
      Batch probe,
      int subtask,
      int subtasks,
      LongSupplier clock) {
    this.table = table;
    this.plan = plan;
    this.workspace = workspace;
    this.probe = probe;
    this.clock = clock;
    IntSupplier slice = subtasks > 1 && !plan.shareIds().isEmpty() ? plan.sliceOf(probe) : null;
    this.index = new SubtaskIndex(table, plan, workspace, slice, subtask, subtasks);
    this.keys = new KeyList(plan.key(), plan.keyIds());
    this.matches = new Matches(plan.stored());
    this.recent =
        new RecentAnswers(
            new KeyCodec(plan.key(), plan.keyIds()).over(probe), workspace.memoryBytes());
    this.byUniqueKey = !plan.uniqueIds().isEmpty() && plan.keyIds().containsAll(plan.uniqueIds());
    this.poller = new HeadPoller(table, plan, clock);
  }

  /**
   * Looks the probe up, and returns how many rows have its key. As in SQL, none has a null.
   *
   * @param pollFirst whether to look for new commits now, whatever the interval
   */
  public int find(boolean pollFirst) {
    matches.clear();
    for (int i = 0; i < probe.columnCount(); i++) {
      if (probe.column(i).isNull(0)) {
        return 0;
      }
    }
    try {
      HeadPoller.Head inUse = head;
      boolean polls = inUse == null || (pollFirst && plan.version() instanceof Newest);
      HeadPoller.Head next = polls ? poller.now() : poller.after(requireNonNull(inUse));
      findInNewest(requireNonNull(next == null ? inUse : next), next != null);
      return matches.count();
    } catch (ThawException e) {
      head = null;
      throw e.inTable(table.name());
    }
  }

  /** If a file has expired or a key is repeated, it tries a newer snapshot before it fails. */
  private void findInNewest(HeadPoller.Head first, boolean isNew) {
    HeadPoller.Head tried = first;
    for (int attempt = 1; ; attempt++) {
      ThawException failure;
      try {
        findIn(tried, isNew || attempt > 1);
        if (!repeatsUniqueKey(tried)) {
          return;
        }
        failure = repeatedKey(tried);
      } catch (MissingFileException e) {
        failure = e;
      }
      HeadPoller.Head newer = poller.now();
      if (attempt == MAX_ATTEMPTS || Objects.equals(newer.scanned(), tried.scanned())) {
        throw failure;
      }
      tried = newer;
      matches.clear();
    }
  }

  private void findIn(HeadPoller.Head wanted, boolean isNew) {
    boolean moves = !index.admitKey() || isNew;
    long start = moves ? clock.getAsLong() : 0;
    if (moves && index.moveTo(wanted)) {
      recent.clear();
    }
    if (!recent.answer(matches)) {
      keys.clear();
      keys.add(probe);
      index.get().find(keys, matches);
      recent.keep(matches);
    }
    matches.finish();
    if (moves) {
      // The search counts as part of the move, since it indexes the new files.
      long nanos = clock.getAsLong() - start;
      HeadPoller.Head before = head;
      if (before == null || !Objects.equals(before.scanned(), wanted.scanned())) {
        lastRefreshNanos = nanos;
      }
      if (isNew) {
        poller.use(wanted, nanos);
      }
      head = wanted;
    }
  }

  private boolean repeatsUniqueKey(HeadPoller.Head in) {
    if (matches.count() < 2 || byUniqueKey || in.unique()) {
      return matches.count() > 1 && byUniqueKey;
    }
    KeyCodec codec = new KeyCodec(plan.stored(), plan.uniqueIds());
    ByteBuilder key = new ByteBuilder();
    try (ExternalSorter sorter = ExternalSorter.stable(workspace)) {
      matches
          .all(index.get())
          .drain(
              batch -> {
                KeyCodec.Encoder encoder = codec.over(batch);
                for (int row = 0; row < batch.size(); row++) {
                  sorter.add(encoder.keyOf(row, key), key.length());
                }
              });
      return sorter.sorted().firstRepeatedKey() != null;
    }
  }

  private InvalidInputException repeatedKey(HeadPoller.Head in) {
    List<Leaf> shown = plan.keyIds().stream().map(id -> Leaf.of(plan.key(), id)).toList();
    return new InvalidInputException(
        ("Snapshot %s has more than one row with the same primary key among those with %s, so a"
                + " query that relies on that key would give wrong rows. Leave one row for each key"
                + " (an INSERT by Thaw replaces all rows with its primary key), or join"
                + " `<table>$rows`, which has no key.")
            .formatted(requireNonNull(in.scanned()).id(), RowText.of(shown, probe, 0)));
  }

  /** The first batch of the rows that were found. Later probes do not change it. */
  public Batch firstRows() {
    return matches.first().firstColumns(plan.query().columns().size());
  }

  /** All rows that were found. The cursor is valid until the next probe. */
  public Cursor<Batch> rows() {
    return matches.count() == 0
        ? Cursor.of(() -> null, () -> {})
        : matches.all(index.get()).map(batch -> batch.firstColumns(plan.query().columns().size()));
  }

  /** The snapshot of the last probe; null before the first, and for a table without rows. */
  public @Nullable StoredSnapshot snapshot() {
    HeadPoller.Head inUse = head;
    return inUse == null ? null : inUse.newest();
  }

  /** How long the last move to another snapshot held probes up. */
  public long lastRefreshMillis() {
    return TimeUnit.NANOSECONDS.toMillis(lastRefreshNanos);
  }

  /** How many of the 128 slices are indexed. */
  public int heldSlices() {
    return index.heldSlices();
  }

  @Override
  public void close() {
    try (index) {
      poller.close();
    }
  }
}
