package dev.thaw.internal.operation.stream;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.Emptied;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.HourlyTags;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.io.Serializable;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a read without state begins. Its factory methods match the starting strategies.
 *
 * @param position the changes after this are read
 * @param firstTarget the end of the first step; null to let the planner choose it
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
        : new ReadStart(Position.EMPTY, planner.lastPositionOf(history, snapshot));
  }

  /** The current rows, or those at the stream's end, and then the changes after them. */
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
    List<Position> earlier = new DetachedSnapshots(history, planner).between(null, oldest);
    return new ReadStart(
        Position.EMPTY,
        earlier.isEmpty() ? planner.firstPositionOf(history, oldest) : earlier.get(0));
  }

  /** The changes after a snapshot. */
  public static ReadStart after(
      History history, StepPlanner planner, @Nullable StoredSnapshot snapshot) {
    return snapshot == null
        ? BEGINNING
        : new ReadStart(planner.lastPositionOf(history, snapshot), null);
  }

  /** The changes of a snapshot's own commit, and those after it. */
  public static ReadStart including(
      TableMetadata metadata, StepPlanner planner, @Nullable StoredSnapshot snapshot) {
    return snapshot == null
        ? BEGINNING
        : new ReadStart(
            positionBefore(metadata, planner, snapshot),
            planner.lastPositionOf(metadata.history(), snapshot));
  }

  private static Position positionBefore(
      TableMetadata metadata, StepPlanner planner, StoredSnapshot snapshot) {
    History history = metadata.history();
    StoredSnapshot parent = history.parentOf(snapshot);
    long millis = snapshot.timestampMillis();
    if (parent != null) {
      return planner.firstPositionOf(history, parent);
    } else if (snapshot.parentId() != null) {
      throw expiredBefore(snapshot);
    }
    // It may have replaced the table. If so, its commit has deleted the rows of the one before.
    List<History.LogEntry> log = planner.log(history);
    int before = log.stream().map(History.LogEntry::snapshotId).toList().indexOf(snapshot.id()) - 1;
    if (before >= 0 && !history.lacksLogEntriesAfter(before)) {
      History.LogEntry entry = log.get(before);
      return new Position(history.snapshot(entry.snapshotId()).id(), entry.timestampMillis());
    } else if (FirstCommit.isSince(metadata, planner, snapshot, millis)) {
      return Position.EMPTY;
    }
    throw expiredBefore(snapshot);
  }

  /**
   * The changes that happened at or after a time. With {@code orEarlier}, a time whose snapshot has
   * expired means the retained one before it.
   */
  public static ReadStart atTime(
      TableMetadata metadata, StepPlanner planner, ZonedDateTime time, boolean orEarlier) {
    History history = metadata.history();
    long millis = time.toInstant().toEpochMilli();
    List<History.LogEntry> log = logOf(history, planner);
    History.LogEntry before =
        log.stream()
            .filter(entry -> entry.timestampMillis() < millis)
            .reduce((earlier, later) -> later)
            .orElse(null);
    Long recalled = history.recalled().get(millis - 1);
    StoredSnapshot oldest =
        before != null || log.isEmpty() ? null : history.snapshot(log.get(0).snapshotId());
    Emptied emptied =
        planner.branch().equals(History.MAIN) ? Emptied.at(history, millis - 1) : Emptied.NO;
    if ((planner.head(history) == null && millis > metadata.lastUpdatedMillis())
        || emptied == Emptied.YES) {
      return new ReadStart(
          new Position(null, before == null ? -1 : before.timestampMillis()), null);
    } else if (before == null && recalled != null && planner.branch().equals(History.MAIN)) {
      return new ReadStart(new Position(recalled, -1), null);
    } else if (before == null && FirstCommit.isSince(metadata, planner, oldest, millis)) {
      return BEGINNING;
    }
    StoredSnapshot then;
    try {
      if (emptied == Emptied.UNKNOWN) {
        // This refuses it, also where a commit at that very time makes the time itself certain.
        asOf(history, History.MAIN, time.minus(1, ChronoUnit.MILLIS), orEarlier);
      }
      then = asOf(history, planner.branch(), time, orEarlier);
    } catch (NotFoundException e) {
      if (oldest != null && oldest.parentId() == null && oldest.timestampMillis() >= millis) {
        throw expiredBefore(oldest);
      }
      throw new NotFoundException(
          "The changes since that time cannot be known, since a part of history has expired. "
              + e.getMessage());
    }
    // The archive has that time but not the one before, so a rollback may have begun it.
    boolean followsGap =
        before == null
            && planner.branch().equals(History.MAIN)
            && history.recalled().containsKey(millis)
            && !HourlyTags.in(history.refs()).containsKey(millis);
    boolean changesThen =
        followsGap
            || then.timestampMillis() == millis
            || log.stream().anyMatch(entry -> entry.timestampMillis() == millis);
    if (before != null && (changesThen || before.snapshotId() == then.id())) {
      return new ReadStart(
          new Position(history.snapshot(before.snapshotId()).id(), before.timestampMillis()), null);
    } else if (changesThen) {
      throw expiredBefore(then);
    }
    // The snapshot is missing from the log, and exists only because it is tagged.
    return new ReadStart(new Position(then.id(), -1), null);
  }

  /** The snapshot that was a branch's head at a time. Errors show times in that time's zone. */
  public static StoredSnapshot asOf(
      History history, String branch, ZonedDateTime time, boolean orEarlier) {
    StepPlanner planner = new StepPlanner(branch, null);
    History ofBranch =
        branch.equals(History.MAIN)
                && (history.current() == null || !planner.log(history).isEmpty())
            ? history
            : new History(
                history.snapshots(),
                Map.of(History.MAIN, StoredRef.branchAt(null, history.ref(branch).id())),
                logOf(history, planner));
    return ofBranch.asOf(time.toInstant().toEpochMilli(), orEarlier, time.getZone());
  }

  /**
   * Refuses an end before the start, unless a rollback made that end current again after the start.
   */
  public static void checkOrder(History history, Position first, long endId) {
    Long startId = first.snapshotId();
    if (startId != null
        && StoredSnapshot.COMMIT_ORDER.compare(history.snapshot(startId), history.snapshot(endId))
            > 0
        && history.log().stream()
            .noneMatch(
                entry ->
                    entry.snapshotId() == endId
                        && first.logMillis() >= 0
                        && entry.timestampMillis() > first.logMillis())) {
      throw new InvalidInputException(
          ("The read would start at snapshot %s, which comes after its end, snapshot %s."
                  + " Swap the two.")
              .formatted(startId, endId));
    }
  }

  /** The stream's end if it has one, or else the head of its branch. */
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

  /** The same start, preceded by all rows at that position as inserts. */
  public ReadStart withInitialRows() {
    return isMidHistory() ? new ReadStart(Position.EMPTY, position) : this;
  }

  /** New lanes that emit all rows at the slowest lane's position, and then continue from there. */
  public static List<Lane> restartWithAllRows(List<Lane> lanes) {
    LaneLayout layout = lanes.get(0).layout();
    Lane slowest = Lane.slowest(lanes.stream().flatMap(Lane::origins).toList());
    ReadStart start = new ReadStart(slowest.position(), slowest.target());
    return start.isMidHistory()
        ? start.withInitialRows().lanes(layout, slowest.steps() - 1)
        : start.lanes(layout, slowest.steps());
  }

  public List<Lane> lanes(LaneLayout layout) {
    return lanes(layout, 0);
  }

  private List<Lane> lanes(LaneLayout layout, long steps) {
    return IntStream.range(0, layout.laneCount())
        .mapToObj(index -> Lane.at(layout, index, position, steps))
        .map(lane -> firstTarget == null ? lane : lane.toward(firstTarget))
        .toList();
  }

  /** The branch's log. Without one, it is made up from the times of the head's ancestors. */
  private static List<History.LogEntry> logOf(History history, StepPlanner planner) {
    StoredSnapshot head = planner.head(history);
    if (head == null || !planner.log(history).isEmpty()) {
      return history.log();
    }
    List<History.LogEntry> log = new ArrayList<>();
    history
        .ancestry(head)
        .forEach(
            snapshot -> log.add(new History.LogEntry(snapshot.timestampMillis(), snapshot.id())));
    Collections.reverse(log);
    return log;
  }

  private static NotFoundException expiredBefore(StoredSnapshot snapshot) {
    String cause =
        snapshot.parentId() != null
            ? "the snapshot before it has expired"
            : "it may have replaced the table, and the history before it is not kept";
    return new NotFoundException(
        ("The changes up to snapshot %s, of %s, cannot be known, since %s. Start after it, or with"
                + " all rows: 'starting-strategy'='INCREMENTAL_FROM_EARLIEST_SNAPSHOT'.")
            .formatted(snapshot.id(), Instant.ofEpochMilli(snapshot.timestampMillis()), cause));
  }
}
