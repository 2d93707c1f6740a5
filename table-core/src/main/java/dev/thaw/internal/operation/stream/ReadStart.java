package dev.thaw.internal.operation.stream;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.io.Serializable;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a read begins.
 *
 * @param position the rows that the reader is taken to have
 * @param firstTarget the end of the first step, if the planner does not decide it
 */
public record ReadStart(Position position, @Nullable Position firstTarget) implements Serializable {
  /** Before the first commit: every retained commit follows. */
  public static final ReadStart BEGINNING = new ReadStart(Position.EMPTY, null);

  /**
   * All rows of a snapshot, then the changes after it. Null stands for a table without snapshots.
   */
  public static ReadStart withRowsOf(
      History history, StepPlanner planner, @Nullable StoredSnapshot snapshot) {
    return snapshot == null
        ? BEGINNING
        : new ReadStart(Position.EMPTY, planner.lastTurn(history, snapshot));
  }

  /** The current rows, or those at the planner's end, then the changes after them. */
  public static ReadStart withCurrentRows(History history, StepPlanner planner) {
    return withRowsOf(history, planner, latest(history, planner));
  }

  /** All rows of the oldest retained snapshot, then the changes after it. */
  public static ReadStart withEarliestRows(History history, StepPlanner planner) {
    StoredSnapshot latest = latest(history, planner);
    if (latest == null) {
      return BEGINNING;
    }
    List<StoredSnapshot> line = history.ancestry(latest);
    StoredSnapshot oldest = line.get(line.size() - 1);
    List<Position> earlier = new KeptStates(history, planner).between(null, oldest);
    return new ReadStart(
        Position.EMPTY, earlier.isEmpty() ? planner.firstTurn(history, oldest) : earlier.get(0));
  }

  /** The changes after a snapshot. */
  public static ReadStart after(
      History history, StepPlanner planner, @Nullable StoredSnapshot snapshot) {
    return snapshot == null ? BEGINNING : new ReadStart(planner.lastTurn(history, snapshot), null);
  }

  /** The changes of a snapshot's own commit, and those after it. */
  public static ReadStart including(
      History history, StepPlanner planner, @Nullable StoredSnapshot snapshot) {
    if (snapshot == null) {
      return BEGINNING;
    }
    StoredSnapshot parent = history.parentOf(snapshot);
    if (parent == null && snapshot.parentId() != null) {
      throw expiredBefore(snapshot);
    }
    return new ReadStart(
        parent == null ? Position.EMPTY : planner.firstTurn(history, parent),
        planner.lastTurn(history, snapshot));
  }

  /** The changes that happened at or after a time. */
  public static ReadStart atTime(History history, StepPlanner planner, long timestampMillis) {
    return atTime(
        history, planner, Instant.ofEpochMilli(timestampMillis).atZone(ZoneOffset.UTC), false);
  }

  /** With {@code orEarlier}, a time in a gap of history starts at the kept snapshot before it. */
  public static ReadStart atTime(
      History history, StepPlanner planner, ZonedDateTime time, boolean orEarlier) {
    long millis = time.toInstant().toEpochMilli();
    List<History.LogEntry> turns = turns(history, planner);
    History.LogEntry before =
        turns.stream()
            .filter(turn -> turn.timestampMillis() < millis)
            .reduce((earlier, later) -> later)
            .orElse(null);
    if (before == null
        && (turns.isEmpty()
            || isFirstCommitSince(history.snapshot(turns.get(0).snapshotId()), millis))) {
      return BEGINNING;
    }
    StoredSnapshot then;
    try {
      then = asOf(history, planner.branch(), time, orEarlier);
    } catch (NotFoundException e) {
      throw new NotFoundException(
          "The changes since that time cannot be known, since a part of history has expired. "
              + e.getMessage());
    }
    boolean turnsThen = turns.stream().anyMatch(turn -> turn.timestampMillis() == millis);
    if (before != null && (turnsThen || before.snapshotId() == then.id())) {
      return new ReadStart(
          new Position(history.snapshot(before.snapshotId()).id(), before.timestampMillis()), null);
    } else if (turnsThen) {
      throw expiredBefore(then);
    }
    // Only a tag has kept it.
    return new ReadStart(new Position(then.id(), -1), null);
  }

  /** The snapshot that a branch was at, at a time. A failure gives its times in that one's zone. */
  public static StoredSnapshot asOf(
      History history, String branch, ZonedDateTime time, boolean orEarlier) {
    StepPlanner planner = new StepPlanner(branch, null);
    History told =
        branch.equals(History.MAIN)
                && (history.current() == null || !planner.log(history).isEmpty())
            ? history
            : new History(history.snapshots(), Map.of(), turns(history, planner));
    return told.asOf(time.toInstant().toEpochMilli(), orEarlier, time.getZone());
  }

  /**
   * Refuses swapped ends, which would run the changes backwards. An end that a rollback made
   * current again is in order, though.
   */
  public static void checkOrder(History history, Position first, long endId) {
    Long startId = first.snapshotId();
    if (startId != null
        && StoredSnapshot.COMMIT_ORDER.compare(history.snapshot(startId), history.snapshot(endId))
            > 0
        && history.log().stream()
            .noneMatch(
                turn ->
                    turn.snapshotId() == endId
                        && first.logMillis() >= 0
                        && turn.timestampMillis() > first.logMillis())) {
      throw new InvalidInputException(
          "The read would start at snapshot "
              + startId
              + ", which comes after its end, snapshot "
              + endId
              + ". Swap the two.");
    }
  }

  /** The planner's last snapshot so far. */
  public static @Nullable StoredSnapshot latest(History history, StepPlanner planner) {
    return planner.endSnapshotId() == null
        ? planner.head(history)
        : history.snapshot(planner.endSnapshotId());
  }

  /** Names the gaps in history after this start, for {@link StepScheduler#checkReplay}. */
  public Set<String> gapsAhead(TableMetadata metadata, StepPlanner planner) {
    return ReplayCheck.gapsAfter(metadata, planner, this);
  }

  /** The first snapshot that is read, if this start names it. */
  public @Nullable Long firstSnapshotId() {
    return firstTarget == null ? null : firstTarget.snapshotId();
  }

  /** Whether the first changes may update or delete rows that the read never gave. */
  public boolean isMidHistory() {
    return position.snapshotId() != null;
  }

  /** The same start, but the rows that the reader was taken to have come first, as inserts. */
  public ReadStart withItsRows() {
    return isMidHistory() ? new ReadStart(Position.EMPTY, position) : this;
  }

  /**
   * Lanes that give all rows as of the slowest of these, and then take the same steps as that one.
   */
  public static List<Lane> againWithRows(List<Lane> lanes) {
    Lane slowest = Lane.slowest(lanes);
    ReadStart start = new ReadStart(slowest.position(), slowest.target());
    return start.isMidHistory()
        ? start.withItsRows().lanes(slowest.layout(), slowest.steps() - 1)
        : start.lanes(slowest.layout(), slowest.steps());
  }

  public List<Lane> lanes(LaneLayout layout) {
    return lanes(layout, 0);
  }

  private List<Lane> lanes(LaneLayout layout, long steps) {
    return IntStream.range(0, layout.laneCount())
        .mapToObj(index -> new Lane(layout, index, position, firstTarget, 0, 0, steps, 1))
        .toList();
  }

  /** Its own time counts, not the log's: a log that was cut may begin with a rollback to it. */
  static boolean isFirstCommitSince(StoredSnapshot snapshot, long millis) {
    return snapshot.parentId() == null && snapshot.timestampMillis() >= millis;
  }

  /** When the branch moved where: from the log, or for lack of one from its commits. */
  private static List<History.LogEntry> turns(History history, StepPlanner planner) {
    StoredSnapshot head = planner.head(history);
    if (head == null || !planner.log(history).isEmpty()) {
      return planner.log(history);
    }
    List<History.LogEntry> turns = new ArrayList<>();
    history
        .ancestry(head)
        .forEach(
            snapshot -> turns.add(new History.LogEntry(snapshot.timestampMillis(), snapshot.id())));
    Collections.reverse(turns);
    return turns;
  }

  private static NotFoundException expiredBefore(StoredSnapshot snapshot) {
    return new NotFoundException(
        "The changes up to snapshot "
            + snapshot.id()
            + ", of "
            + Instant.ofEpochMilli(snapshot.timestampMillis())
            + ", cannot be known, since the snapshot before it has expired. Start after it, or with"
            + " all rows: 'starting-strategy'='INCREMENTAL_FROM_EARLIEST_SNAPSHOT'.");
  }
}
