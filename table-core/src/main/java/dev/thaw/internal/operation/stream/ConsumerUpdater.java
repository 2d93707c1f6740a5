package dev.thaw.internal.operation.stream;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.internal.base.path.UniqueIds;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a named consumer's trace in the table in step with the job. A snapshot is pinned before any
 * lane is sent to it, and released once neither a lane nor a checkpoint that may be restored names
 * it.
 *
 * <p>A changelog's steps are also stored, as waypoints, before any lane takes them, and stay pinned
 * until a completed checkpoint is past them. A restored job takes the same steps again, and so
 * corrects whatever a sink without transactions wrote after the checkpoint.
 */
public final class ConsumerUpdater {
  private static final int MAX_DRIFT = 32;
  // One commit pins this many steps for a lane that is behind.
  private static final int LOOKAHEAD = 16;
  // Bounds the waypoints and their pins while no checkpoint completes.
  private static final int MAX_STEPS_PAST_CHECKPOINT = 1024;

  private final TableHandle table;
  private final NamedConsumer consumer;
  private final Duration expiration;
  private final boolean waitsForSink;
  private final String owner = UniqueIds.next().toString();
  private final NavigableMap<Long, Map<Integer, Lane>> checkpoints = new TreeMap<>();
  private long lastCompletedId = -1;
  private List<Lane> recorded = List.of();
  private List<Lane> lastCompleted = List.of();
  private @Nullable Uncommitted uncommitted;
  private boolean dirty;
  private long heartbeatMillis;
  private Set<Long> pinned = Set.of();
  private NavigableMap<Long, Position> waypoints = new TreeMap<>();
  private boolean repeatsEarlierSteps = true;
  // What earlier runs left pinned, until the readers of a restored job have said where they are.
  private @Nullable Set<Long> pinnedBeforeRestore;

  private record Update(Set<Long> pins, NavigableMap<Long, Position> waypoints) {}

  /**
   * The lanes of a completed checkpoint whose rows the sink may have yet to commit.
   *
   * @param lastStartedId the newest checkpoint that had started when it completed
   */
  private record Uncommitted(List<Lane> lanes, long lastStartedId) {}

  public ConsumerUpdater(TableHandle table, NamedConsumer consumer, Duration expiration) {
    this(table, consumer, expiration, false);
  }

  /**
   * @param waitsForSink whether the sink commits a checkpoint's rows only after it has completed.
   *     The position is then stored once a later checkpoint has passed through the sink, so that a
   *     job without state repeats those rows rather than loses them.
   */
  public ConsumerUpdater(
      TableHandle table, NamedConsumer consumer, Duration expiration, boolean waitsForSink) {
    this.waitsForSink = waitsForSink;
    this.table = table;
    this.consumer = consumer;
    this.expiration = expiration;
  }

  /** The lanes that a job without state resumes; none for a new consumer. */
  public List<Lane> storedLanes() {
    NamedConsumer.Entry entry = consumer.entryIn(table.metadata());
    if (entry != null && entry.hasExpired()) {
      throw new NotFoundException(
          "Consumer '"
              + consumer.id()
              + "' has expired: it was last seen at "
              + Instant.ofEpochMilli(entry.heartbeatMillis())
              + ", and the changes since are not kept for it. To resync, empty what it has written,"
              + " and use a new 'consumer-id' or remove the property '"
              + consumer.property()
              + "'.");
    }
    return entry == null ? List.of() : entry.lanes();
  }

  /**
   * Takes the consumer over from any earlier run, and releases nothing.
   *
   * @param lanes where the job starts; none if it is restored, since only its readers know then
   */
  public void claim(List<Lane> lanes) {
    // From each attempt's base, since another run may move on while this one is held up.
    commit(
        base -> {
          NamedConsumer.Entry entry = consumer.entryIn(base);
          if (!lanes.isEmpty()
              && entry != null
              && !entry.owner().equals(owner)
              && !entry.lanes().equals(lanes)) {
            // These lanes are out of date, and storing them would move the consumer back.
            throw new CommitConflictException(
                "Another run has taken over the consumer '"
                    + consumer.id()
                    + "' while this one started. Start the job again, and give each read its own"
                    + " 'consumer-id'.");
          }
          recorded = !lanes.isEmpty() || entry == null ? lanes : entry.lanes();
          Set<Long> pins = new HashSet<>(consumer.pinsIn(base));
          pinnedBeforeRestore = lanes.isEmpty() ? Set.copyOf(pins) : null;
          recorded.forEach(lane -> lane.snapshotIds().forEach(pins::add));
          NavigableMap<Long, Position> stored = entry == null ? new TreeMap<>() : entry.waypoints();
          repeatsEarlierSteps = stored.values().stream().allMatch(at -> isRetained(base, at));
          return new Update(pins, repeatsEarlierSteps ? stored : new TreeMap<>());
        });
  }

  /** The positions that the lanes of this complete board must pass, by count of steps. */
  public Map<Long, Position> waypointsFor(LanePositions board) {
    Set<Long> before = pinnedBeforeRestore;
    if (before != null && board.isComplete()) {
      pinnedBeforeRestore = null;
      if (!board.lanes().stream().flatMap(Lane::snapshotIds).allMatch(before::contains)) {
        // The state is older than the consumer's record, or the consumer has lost its tags.
        repeatsEarlierSteps = false;
        waypoints = new TreeMap<>();
      }
    }
    return waypoints;
  }

  /** Whether {@link #waypointsFor} gave every step that earlier runs took past the lanes. */
  public boolean repeatsEarlierSteps() {
    return repeatsEarlierSteps;
  }

  /**
   * Whether a lane may set out on this step. The bound on its lead bounds the pins. Lanes that read
   * appends cannot skip a step that another has taken, so they keep within one, whose ends are
   * pinned.
   */
  public boolean allows(Lane step, long slowestSteps) {
    if (!needsWaypoints(step)) {
      return isStored(step) && step.steps() <= slowestSteps;
    }
    return isStored(step)
        && step.steps() - slowestSteps < MAX_DRIFT
        && step.steps() - leastSteps(recorded) < MAX_STEPS_PAST_CHECKPOINT;
  }

  private boolean isStored(Lane step) {
    Lane arrived = step.arrived();
    return step.snapshotIds().allMatch(pinned::contains)
        && (!needsWaypoints(step) || arrived.position().equals(waypoints.get(arrived.steps())));
  }

  /** The net change of appends holds every row of the steps that it merges. */
  private static boolean needsWaypoints(Lane lane) {
    return lane.layout().kind() != LaneLayout.Kind.APPENDS;
  }

  private static long leastSteps(List<Lane> lanes) {
    return lanes.stream().mapToLong(Lane::steps).min().orElse(Long.MAX_VALUE);
  }

  private static boolean isRetained(TableMetadata metadata, Position position) {
    return position.snapshotId() == null || metadata.history().find(position.snapshotId()) != null;
  }

  public void checkpointed(long checkpointId, List<Lane> lanes) {
    Map<Integer, Lane> known = checkpoints.computeIfAbsent(checkpointId, id -> new TreeMap<>());
    lanes.forEach(lane -> known.put(lane.index(), lane));
  }

  public void aborted(long checkpointId) {
    checkpoints.remove(checkpointId);
  }

  public void completed(long checkpointId, int laneCount) {
    Map<Integer, Lane> lanes = checkpoints.get(checkpointId);
    if (lanes != null && lanes.size() == laneCount && checkpointId > lastCompletedId) {
      lastCompleted = List.copyOf(lanes.values());
      List<Lane> reached = waitsForSink ? committedBy(checkpointId) : lastCompleted;
      dirty |= lastCompletedId < 0 || !reached.equals(recorded);
      recorded = reached;
      lastCompletedId = checkpointId;
      checkpoints.headMap(checkpointId, true).clear();
    }
  }

  private List<Lane> committedBy(long checkpointId) {
    Uncommitted earlier = uncommitted;
    if (earlier != null && checkpointId <= earlier.lastStartedId()) {
      return recorded;
    }
    uncommitted = new Uncommitted(lastCompleted, checkpoints.lastKey());
    return earlier == null ? recorded : earlier.lanes();
  }

  /** Whether the table holds a position at which every lane has ended. */
  public boolean hasRecordedEnd(@Nullable Long endSnapshotId) {
    return !dirty
        && !recorded.isEmpty()
        && recorded.stream().allMatch(lane -> lane.hasEnded(endSnapshotId));
  }

  /**
   * Commits if one of the next steps needs a pin, a checkpoint has moved the position, or the
   * heartbeat is due.
   */
  public void sync(
      TableMetadata metadata, StepPlanner route, LanePositions board, List<Lane> nextSteps) {
    if (recorded.isEmpty() && board.isComplete()) {
      // Restored into a table that has no entry for this consumer. The readers are where that
      // checkpoint was.
      recorded = board.lanes();
      dirty = true;
    }
    boolean needsPin = !nextSteps.stream().allMatch(this::isStored);
    if (recorded.isEmpty()
        || !(dirty
            || needsPin
            || table.nowMillis() - heartbeatMillis > expiration.toMillis() / 4)) {
      return;
    }
    // Until a checkpoint of this run has completed, or while a reader is away, more may be named
    // than is known here.
    Set<Long> pins = new HashSet<>(lastCompletedId < 0 || !board.isComplete() ? pinned : Set.of());
    Stream.of(
            recorded,
            lastCompleted,
            uncommitted == null ? List.<Lane>of() : uncommitted.lanes(),
            board.lanes(),
            nextSteps,
            checkpoints.values().stream().flatMap(lanes -> lanes.values().stream()).toList())
        .flatMap(List::stream)
        .flatMap(Lane::snapshotIds)
        .forEach(pins::add);
    board.lanes().stream()
        .map(lane -> Objects.requireNonNullElse(lane.target(), lane.position()))
        .distinct()
        .flatMap(position -> route.after(metadata, position, LOOKAHEAD).stream())
        .map(Position::snapshotId)
        .filter(Objects::nonNull)
        .forEach(pins::add);
    // Whatever comes of the commit, a snapshot that it may release no longer counts as pinned.
    pinned = pinned.stream().filter(pins::contains).collect(Collectors.toSet());
    commit(
        base -> {
          checkOwner(base);
          return new Update(pins, nextWaypoints(base, route, board.lanes(), nextSteps));
        });
  }

  /** Drops the waypoints that a checkpoint is past, and adds some ahead of the fastest lane. */
  private NavigableMap<Long, Position> nextWaypoints(
      TableMetadata base, StepPlanner route, List<Lane> lanes, List<Lane> nextSteps) {
    NavigableMap<Long, Position> next =
        new TreeMap<>(waypoints.tailMap(Math.min(leastSteps(recorded), leastSteps(lanes)), false));
    long furthest = Long.MIN_VALUE;
    for (Lane lane : Stream.concat(lanes.stream(), nextSteps.stream()).toList()) {
      Lane arrived = lane.target() == null ? lane : lane.arrived();
      if (needsWaypoints(lane) && isRetained(base, arrived.position())) {
        next.put(arrived.steps(), arrived.position());
        furthest = Math.max(furthest, arrived.steps());
      }
    }
    if (!next.isEmpty() && next.lastKey() < furthest + LOOKAHEAD) {
      int missing = Math.toIntExact(furthest + LOOKAHEAD - next.lastKey());
      route
          .after(base, next.lastEntry().getValue(), missing)
          .forEach(position -> next.put(next.lastKey() + 1, position));
    }
    return next;
  }

  private void checkOwner(TableMetadata base) {
    NamedConsumer.Entry stored = consumer.entryIn(base);
    if (heartbeatMillis > 0 && stored != null && !stored.owner().equals(owner)) {
      throw new InvalidInputException(
          "Another job has taken over the consumer '"
              + consumer.id()
              + "', or this job reads the table twice under that name, as a self-join or"
              + " a view that is used twice may. Give each read its own 'consumer-id'.");
    }
  }

  private void commit(Function<TableMetadata, Update> updateFor) {
    long now = table.nowMillis();
    TableMetadata committed =
        CommitLoop.commit(
            table,
            base -> {
              Update update = updateFor.apply(base);
              Set<Long> pins = new HashSet<>(update.pins());
              update.waypoints().values().stream()
                  .map(Position::snapshotId)
                  .filter(Objects::nonNull)
                  .forEach(pins::add);
              NamedConsumer.Entry entry =
                  new NamedConsumer.Entry(
                      owner, now, expiration.toMillis(), recorded, update.waypoints());
              return recorded.isEmpty() ? base : consumer.update(base, entry, pins);
            });
    if (!recorded.isEmpty()) {
      pinned = consumer.pinsIn(committed);
      waypoints = requireNonNull(consumer.entryIn(committed)).waypoints();
      heartbeatMillis = now;
      dirty = false;
    }
  }
}
