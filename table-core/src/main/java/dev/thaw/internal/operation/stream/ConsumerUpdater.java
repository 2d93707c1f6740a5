package dev.thaw.internal.operation.stream;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.path.UniqueIds;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.consumer.Unconfirmed;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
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
 * Keeps a consumer's entry and tags in the table up to date while its job runs. A snapshot is
 * tagged before any lane is sent to it, and released once no lane or restorable checkpoint needs
 * it.
 *
 * <p>A changelog's steps are also stored before any lane takes them, as <em>waypoints</em>, and
 * stay tagged until a checkpoint is past them. A restored job takes the same steps again, and so
 * corrects whatever a sink without transactions wrote after the checkpoint.
 */
final class ConsumerUpdater {
  private static final int MAX_LEAD = 32;
  // One commit tags this many steps ahead.
  private static final int LOOKAHEAD = 16;
  // Bounds the waypoints and their tags while no checkpoint completes.
  private static final int MAX_STEPS_PAST_CHECKPOINT = 1024;

  private final TableHandle table;
  private final StepPlanner planner;
  private final ConsumerJob job;
  private final NamedConsumer consumer;
  private final CheckpointedLanes checkpoints;
  private final String owner = UniqueIds.next().toString();
  private final long startMillis;

  /** Where a job without state began. Empty in a restored job. */
  private List<Lane> firstLanes = List.of();

  /** The entry as last committed. */
  private NamedConsumer.@Nullable Entry stored;

  private Set<Long> tagged = Set.of();
  private NavigableMap<Long, Position> waypoints = new TreeMap<>();
  private boolean dirty;
  private boolean repeatsEarlierSteps = true;

  /** Whether every lane rests at the confirmed position, so that no sink can be beyond it. */
  private boolean settled;

  /** False until the first checkpoint starts, in a job where that saves a later job a refusal. */
  private boolean sinksMayCommit;

  /** What earlier runs left tagged, until the readers of a restored job have reported. */
  private @Nullable Set<Long> taggedBeforeRestore;

  private record Update(Set<Long> tags, NavigableMap<Long, Position> waypoints) {}

  ConsumerUpdater(TableHandle table, StepPlanner planner, ConsumerJob job) {
    this.table = table;
    this.planner = planner;
    this.job = job;
    this.consumer = new NamedConsumer(job.consumerId());
    this.checkpoints = new CheckpointedLanes(job.commitsAfterCheckpoints());
    this.startMillis = table.nowMillis();
  }

  /** The lanes that a job without state resumes; none for a new consumer. */
  List<Lane> storedLanes() {
    NamedConsumer.Entry entry = consumer.entryIn(table.metadata());

    return entry == null ? List.of() : job.resume(entry);
  }

  /**
   * Takes the consumer over from any earlier run, and releases no tag.
   *
   * @param lanes where the job starts; none if it is restored, since only its readers know then
   */
  void claim(List<Lane> lanes) {
    boolean restored = lanes.isEmpty();
    firstLanes = lanes;
    sinksMayCommit = restored || job.otherCommitter() == null;
    // Each attempt starts from its own base, since another run may advance while this one waits.
    commit(
        base -> {
          NamedConsumer.Entry entry = consumer.entryIn(base);
          if (!restored
              && entry != null
              && !entry.owner().equals(owner)
              && !(entry.names(lanes) && job.takeOver(entry).equals(lanes))) {
            // These lanes are out of date, and storing them would move the consumer back.
            throw new CommitConflictException(
                "Another run has taken over the consumer '"
                    + consumer.id()
                    + "' while this one started. Start the job again, and give each read its own"
                    + " 'consumer-id'.");
          }
          checkpoints.confirm(
              restored ? Unconfirmed.RESTORED : 0,
              restored && entry != null ? entry.lanes() : lanes);
          Set<Long> tags = new HashSet<>(consumer.pinsIn(base));
          taggedBeforeRestore = restored ? Set.copyOf(tags) : null;
          checkpoints.all().flatMap(Lane::snapshotIds).forEach(tags::add);
          NavigableMap<Long, Position> ahead = entry == null ? new TreeMap<>() : entry.waypoints();
          repeatsEarlierSteps = ahead.values().stream().allMatch(at -> isRetained(base, at));
          return new Update(tags, repeatsEarlierSteps ? ahead : new TreeMap<>());
        });
  }

  /** The positions that the lanes must pass, by count of steps. */
  Map<Long, Position> waypointsFor(LanePositions positions) {
    checkRestored(positions);
    return waypoints;
  }

  /** Compares a restored job's lanes with the consumer's entry, once all have reported. */
  void checkRestored(LanePositions positions) {
    Set<Long> before = taggedBeforeRestore;
    if (before != null && positions.isComplete()) {
      taggedBeforeRestore = null;
      List<Lane> restored = positions.firstReported();
      boolean wasTagged = restored.stream().flatMap(Lane::snapshotIds).allMatch(before::contains);
      if (!wasTagged) {
        // The state is older than the consumer's entry, or the consumer has lost its tags.
        repeatsEarlierSteps = false;
        waypoints = new TreeMap<>();
      }
      if (!wasTagged || !checkpoints.isConfirmedReachedBy(restored)) {
        // The sinks are about to get older values again, so a job without state must resume here.
        checkpoints.confirm(Unconfirmed.RESTORED, restored);
        dirty = true;
      }
    }
  }

  /** Whether {@link #waypointsFor} gave every step that earlier runs took beyond the lanes. */
  boolean repeatsEarlierSteps() {
    return repeatsEarlierSteps;
  }

  /**
   * Whether a lane may begin this step. Limiting its lead limits the number of tags. A lane that
   * reads appends cannot skip a step that another has taken, so those lanes stay within one step.
   */
  boolean allows(Lane step, long slowestSteps) {
    if (!needsWaypoints(step)) {
      return isStored(step) && step.steps() <= slowestSteps;
    }
    return isStored(step)
        && step.steps() - slowestSteps < MAX_LEAD
        && step.steps() - leastSteps(checkpoints.confirmed()) < MAX_STEPS_PAST_CHECKPOINT;
  }

  private boolean isStored(Lane step) {
    Lane arrived = step.reading().arrived();
    return step.snapshotIds().allMatch(tagged::contains)
        && (!needsWaypoints(step) || arrived.position().equals(waypoints.get(arrived.steps())));
  }

  /** Appends need none: a longer step holds every row of the steps that it replaces. */
  private static boolean needsWaypoints(Lane lane) {
    return lane.layout().kind() != LaneLayout.Kind.APPENDS;
  }

  private static long leastSteps(List<Lane> lanes) {
    return lanes.isEmpty() ? Long.MAX_VALUE : Lane.slowest(lanes).steps();
  }

  private static boolean isRetained(TableMetadata metadata, Position position) {
    return position.snapshotId() == null || metadata.history().find(position.snapshotId()) != null;
  }

  /** Before a checkpoint can make a sink commit, the entry must say that it may have. */
  void checkpointStarted(long checkpointId, LanePositions positions) {
    checkpoints.start(checkpointId);
    sinksMayCommit = true;
    settled &= restsAtConfirmed(positions);
    if (sinksMayBeAhead() && !storedSinksMayBeAhead()) {
      commit(base -> new Update(tagged, waypoints));
    } else if (sinksMayBeAhead()) {
      // A job that has taken over reads this checkpoint's rows again, so they must not be
      // committed.
      checkOwner(table.refresh());
    }
  }

  void checkpointReported(long checkpointId, List<Lane> lanes) {
    checkpoints.report(checkpointId, lanes);
  }

  void checkpointAborted(long checkpointId) {
    checkpoints.abort(checkpointId);
  }

  void checkpointCompleted(long checkpointId) {
    dirty |= checkpoints.complete(checkpointId);
  }

  private boolean restsAtConfirmed(LanePositions positions) {
    return checkpoints.confirmedId() != Unconfirmed.RESTORED
        && positions.isAtRest()
        && positions.lanes().equals(checkpoints.confirmed());
  }

  private boolean sinksMayBeAhead() {
    return job.commitsAfterCheckpoints() && sinksMayCommit && !settled;
  }

  private boolean storedSinksMayBeAhead() {
    return stored != null && stored.unconfirmed() != null;
  }

  /** Whether the table holds a position at which every lane has ended. */
  boolean hasStoredEnd() {
    List<Lane> lanes = checkpoints.confirmed();
    return !dirty
        && !lanes.isEmpty()
        && lanes.stream().allMatch(lane -> lane.hasEnded(planner.endSnapshotId()));
  }

  /** Commits if a next step needs a tag, the entry is out of date, or the heartbeat is due. */
  void sync(LanePositions positions, List<Lane> nextSteps) {
    checkOwner(table.metadata());
    // An erasure expires tagged snapshots too. A lane must not wait for a tag on one of those.
    nextSteps.forEach(
        step -> StepPlanner.snapshotAt(table.metadata().history(), step.arrived().position()));
    settled = nextSteps.isEmpty() && restsAtConfirmed(positions);
    if (checkpoints.confirmed().isEmpty()
        || !(isDue() || !nextSteps.stream().allMatch(this::isStored))) {
      return;
    }
    // Until a checkpoint of this run has completed, or while a reader is down, Flink may go back
    // to lanes that are not known here.
    Set<Long> tags =
        new HashSet<>(checkpoints.hasCompleted() && positions.isComplete() ? Set.of() : tagged);
    Stream.of(checkpoints.all(), positions.lanes().stream(), nextSteps.stream())
        .flatMap(lanes -> lanes.flatMap(Lane::snapshotIds))
        .forEach(tags::add);
    TableMetadata metadata = table.metadata();
    positions.lanes().stream()
        .map(lane -> lane.afterStep().position())
        .distinct()
        .flatMap(position -> planner.after(metadata, position, LOOKAHEAD).stream())
        .map(Position::snapshotId)
        .filter(Objects::nonNull)
        .forEach(tags::add);
    // A failed commit may still have released tags, so they stop counting now.
    tagged = tagged.stream().filter(tags::contains).collect(Collectors.toSet());
    commit(base -> new Update(tags, nextWaypoints(base, positions.lanes(), nextSteps)));
  }

  private boolean isDue() {
    return dirty
        || stored == null
        || sinksMayBeAhead() != storedSinksMayBeAhead()
        || table.nowMillis() - stored.heartbeatMillis() > job.expiration().toMillis() / 4;
  }

  /** Drops the waypoints that a checkpoint is past, and adds some ahead of the fastest lane. */
  private NavigableMap<Long, Position> nextWaypoints(
      TableMetadata base, List<Lane> lanes, List<Lane> nextSteps) {
    long passed = Math.min(leastSteps(checkpoints.confirmed()), leastSteps(lanes));
    NavigableMap<Long, Position> next = new TreeMap<>(waypoints.tailMap(passed, false));
    long furthest = Long.MIN_VALUE;
    for (Lane lane :
        Stream.concat(lanes.stream(), nextSteps.stream())
            .flatMap(Lane::origins)
            .map(Lane::afterStep)
            .toList()) {
      if (needsWaypoints(lane) && isRetained(base, lane.position())) {
        next.put(lane.steps(), lane.position());
        furthest = Math.max(furthest, lane.steps());
      }
    }
    if (!next.isEmpty() && next.lastKey() < furthest + LOOKAHEAD) {
      int missing = Math.toIntExact(furthest + LOOKAHEAD - next.lastKey());
      planner
          .after(base, next.lastEntry().getValue(), missing)
          .forEach(position -> next.put(next.lastKey() + 1, position));
    }
    return next;
  }

  private void checkOwner(TableMetadata metadata) {
    if (stored != null && consumer.hasOtherOwner(metadata, owner)) {
      throw new InvalidInputException(
          ("Another job has taken over the consumer '%s', or this job reads the table twice under"
               + " that name, as a self-join or a view that is used twice may. Give each read its"
               + " own 'consumer-id'.")
              .formatted(consumer.id()));
    }
  }

  private void commit(Function<TableMetadata, Update> updateFor) {
    long now = table.nowMillis();
    TableMetadata committed =
        CommitLoop.commit(
            table,
            base -> {
              checkOwner(base);
              Update update = updateFor.apply(base);
              if (checkpoints.confirmed().isEmpty()) {
                return base;
              }
              Set<Long> tags = new HashSet<>(update.tags());
              update.waypoints().values().stream()
                  .map(Position::snapshotId)
                  .filter(Objects::nonNull)
                  .forEach(tags::add);
              return NamedConsumer.expireAbandoned(
                  consumer.update(base, entry(now, update.waypoints()), tags), now);
            });
    if (!checkpoints.confirmed().isEmpty()) {
      stored = requireNonNull(consumer.entryIn(committed));
      tagged = consumer.pinsIn(committed);
      waypoints = stored.waypoints();
      dirty = false;
    }
  }

  private NamedConsumer.Entry entry(long nowMillis, NavigableMap<Long, Position> ahead) {
    Map<String, String> tables = new TreeMap<>();
    job.sinks().forEach(sink -> tables.put(sink.runPrefix(), sink.tableUuid()));
    // This holds at the end too: the job writes what it holds only after the source has finished.
    boolean mayHoldRows = !checkpoints.newest().equals(firstLanes);
    return new NamedConsumer.Entry(
        owner,
        nowMillis,
        job.expiration().toMillis(),
        checkpoints.confirmed(),
        ahead,
        mayHoldRows ? job.rowsHeldBy() : null,
        tables,
        sinksMayBeAhead()
            ? new Unconfirmed(
                job.id(),
                startMillis,
                job.otherCommitter(),
                checkpoints.confirmedId(),
                checkpoints.unconfirmed())
            : null);
  }
}
