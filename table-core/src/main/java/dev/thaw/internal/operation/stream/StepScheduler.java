package dev.thaw.internal.operation.stream;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.consumer.Inheritance;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.schema.StructType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides each lane's next step, from what the readers report. It is the logic of a source's
 * enumerator without Flink, and is for one thread.
 */
public final class StepScheduler {
  private static final Logger LOG = LoggerFactory.getLogger(StepScheduler.class);

  /** A lane, and the reader that has it. */
  public record Assignment(Lane lane, int reader) {}

  private final TableHandle table;
  private final StepPlanner planner;
  private final @Nullable ConsumerUpdater consumer;
  private final LanePositions positions = new LanePositions();
  private @Nullable ReplayCheck replay;
  private @Nullable Long stepsToEnd;
  private boolean caughtUp;
  private volatile Lag lag = Lag.NONE;
  private volatile long finishedSnapshotId = -1;

  /** {@code job} is null for a read without a {@code consumer-id}. */
  public StepScheduler(TableHandle table, StepPlanner planner, @Nullable ConsumerJob job) {
    this.table = table;
    this.planner = planner;
    this.consumer = job == null ? null : new ConsumerUpdater(table, planner, job);
  }

  /**
   * Where a job without state resumes its consumer; empty if there is none yet. Fails if no
   * position is known to be right.
   */
  public List<Lane> storedLanes() {
    return consumer == null ? List.of() : consumer.storedLanes();
  }

  /**
   * Claims the consumer, if there is one.
   *
   * @param firstLanes empty in a restored job, whose readers will report them
   * @param steps see {@link StepPlanner#stepsToEnd}; null if all lanes report until the end
   */
  public void start(List<Lane> firstLanes, @Nullable Long steps) {
    stepsToEnd = steps;
    if (consumer != null) {
      consumer.claim(firstLanes);
    }
  }

  /** From now on, refuses to skip a step that a reader may have taken before its restart. */
  public void checkReplay(Set<String> gapsAtStart) {
    replay = new ReplayCheck(planner, table.metadata(), gapsAtStart);
  }

  /**
   * The same read in {@code laneCount} lanes, if that is more than it has and it can be divided
   * now. None of the given lanes may have emitted a row since its job started.
   */
  public static List<Lane> divided(List<Lane> lanes, int laneCount, Query query) {
    if (laneCount <= lanes.size()) {
      return lanes;
    }
    List<Lane> more =
        lanes.stream().allMatch(lane -> PartFilter.canTakeOver(lane, query))
            ? Inheritance.divide(lanes, laneCount)
            : null;
    if (more == null) {
      LOG.warn(
          "The stream keeps its {} lanes, as it cannot be divided where it stopped. To use {},"
              + " restore it again once it has caught up.",
          lanes.size(),
          laneCount);
    }
    return more == null ? lanes : more;
  }

  /**
   * Divides the reported lanes of a restored job, as {@link #divided} does. Returns null until all
   * have reported. Afterwards, only the returned lanes may be reported.
   */
  public @Nullable List<Lane> divide(int laneCount, Query query) {
    if (!positions.isComplete()) {
      return null;
    } else if (consumer != null) {
      consumer.checkRestored(positions);
    }
    List<Lane> lanes = divided(positions.lanes(), laneCount, query);
    if (lanes.size() > positions.lanes().size()) {
      positions.clear();
    }
    return lanes;
  }

  /** Records where a lane is. Call it too when a lane is sent on a step. */
  public void report(Lane lane, int reader) {
    positions.put(lane, reader);
  }

  /** A failed reader's lanes go back to the last checkpoint, and it will report them from there. */
  public void forget(int reader) {
    positions.forget(reader);
  }

  public void checkpointStarted(long checkpointId) {
    if (consumer != null) {
      consumer.checkpointStarted(checkpointId, positions);
    }
  }

  /** Records one reader's lanes as they are in a checkpoint. */
  public void checkpointReported(long checkpointId, List<Lane> lanes) {
    if (consumer != null) {
      consumer.checkpointReported(checkpointId, lanes);
    }
  }

  public void checkpointCompleted(long checkpointId) {
    if (consumer != null) {
      consumer.checkpointCompleted(checkpointId);
    }
  }

  public void checkpointAborted(long checkpointId) {
    if (consumer != null) {
      consumer.checkpointAborted(checkpointId);
    }
  }

  /** Stores the consumer's position, and tags the snapshots of the next steps. It may commit. */
  public void updateConsumer() {
    if (consumer != null) {
      consumer.sync(positions, plan(false).stream().map(Assignment::lane).toList());
    }
  }

  /**
   * The steps that waiting lanes may begin now.
   *
   * @param readersMayBeGone whether some readers may have finished, and so will never report
   */
  public List<Assignment> nextSteps(boolean readersMayBeGone) {
    List<Assignment> steps = plan(readersMayBeGone);
    caughtUp = positions.isAtRest() && steps.isEmpty();
    ConsumerUpdater limit = readersMayBeGone ? null : consumer;
    return limit == null
        ? steps
        : steps.stream()
            .filter(step -> limit.allows(step.lane(), Lane.slowest(positions.lanes()).steps()))
            .toList();
  }

  private List<Assignment> plan(boolean readersMayBeGone) {
    if (!readersMayBeGone && !positions.isComplete()) {
      // A lane that has not reported yet may be ahead, and the others must take the same steps.
      return List.of();
    }
    TableMetadata metadata = table.metadata();
    Map<Long, Position> waypoints = consumer == null ? Map.of() : consumer.waypointsFor(positions);
    // Where the lanes' positions are not all known, each must reach the end after stepsToEnd.
    Position end = new Position(planner.endSnapshotId(), -1);
    StepAligner aligner =
        stepsToEnd == null
            ? new StepAligner(planner, metadata, positions.lanes(), waypoints)
            : new StepAligner(planner, metadata, List.of(), Map.of(stepsToEnd, end));
    List<Assignment> steps = new ArrayList<>();
    for (Assignment waiting : positions.waiting()) {
      Lane next = aligner.nextStep(waiting.lane());
      if (replay != null && (consumer == null || !consumer.repeatsEarlierSteps())) {
        replay.check(metadata, waiting.lane().position(), next == null ? null : next.target());
      }
      if (next != null) {
        steps.add(new Assignment(next, waiting.reader()));
      }
    }
    return steps;
  }

  /** Whether the last call of {@link #nextSteps} found every lane waiting, with nothing to read. */
  public boolean isCaughtUp() {
    return caughtUp;
  }

  /** Whether every lane is between two steps. */
  public boolean isAtRest() {
    return positions.isAtRest();
  }

  /** How many steps every lane has completed; null until all have reported. */
  public @Nullable Long completedSteps() {
    return positions.isComplete() ? Lane.slowest(positions.lanes()).steps() : null;
  }

  /** Whether every lane is at the stream's end, and a consumer has stored that. */
  public boolean hasEnded() {
    return positions.isComplete()
        && positions.lanes().stream().allMatch(lane -> lane.hasEnded(planner.endSnapshotId()))
        && (consumer == null || consumer.hasStoredEnd());
  }

  /** The reason to stop a stream of these columns because the schema has changed, or null. */
  public @Nullable InvalidInputException schemaConflict(StructType columns) {
    // A stream's end was committed before its query was planned, and so before any such change.
    return planner.endSnapshotId() == null
        ? SchemaConflict.between(columns, table.metadata().schema().struct())
        : null;
  }

  /** Updates the two figures below, which any thread may read. */
  public void measureLag() {
    if (!positions.lanes().isEmpty()) {
      Lane slowest = Lane.slowest(positions.lanes());
      lag = Lag.of(table.metadata(), planner, slowest);
      Long finished = positions.isComplete() ? slowest.position().snapshotId() : null;
      finishedSnapshotId = finished == null ? -1 : finished;
    }
  }

  /** The snapshot whose changes every lane has emitted, or -1. */
  public long finishedSnapshotId() {
    return finishedSnapshotId;
  }

  public Lag lag() {
    return lag;
  }
}
