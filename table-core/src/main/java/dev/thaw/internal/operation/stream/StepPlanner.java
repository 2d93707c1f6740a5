package dev.thaw.internal.operation.stream;

import dev.thaw.error.NotFoundException;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Lists the snapshots that a stream passes through. On the main branch it follows the snapshot log,
 * so a rollback is a step like any other. On other branches, and where the log has gaps, it follows
 * the retained ancestors of the last snapshot.
 *
 * @param endSnapshotId where the stream ends; null to follow the branch for ever
 */
public record StepPlanner(String branch, @Nullable Long endSnapshotId) implements Serializable {

  /**
   * Up to {@code limit} of the positions after this one, in order; none if the stream has caught
   * up.
   */
  public List<Position> after(TableMetadata metadata, Position position, int limit) {
    History history = metadata.history();
    StoredSnapshot at = snapshotAt(history, position);
    if (position.isAt(endSnapshotId)) {
      return List.of();
    }
    StoredSnapshot goal = endSnapshotId != null ? history.snapshot(endSnapshotId) : head(history);
    if (goal == null) {
      // Replacing a table removes its rows without adding a snapshot.
      return at == null ? List.of() : List.of(new Position(null, position.logMillis()));
    }
    List<Position> logged = byLog(history, position, goal, limit);
    return logged != null ? logged : byAncestry(history, at, goal, limit);
  }

  /**
   * The count of steps with which a lane reaches the end. Lanes that finish one by one need it,
   * since a restored job cannot ask a finished lane which steps it took.
   */
  public long stepsToEnd(TableMetadata metadata, Lane lane) {
    Lane first = lane.afterStep();
    return first.steps() + after(metadata, first.position(), Integer.MAX_VALUE).size();
  }

  /** The snapshot of a position, or null for the empty table. Fails if it has expired. */
  public static @Nullable StoredSnapshot snapshotAt(History history, Position position) {
    Long id = position.snapshotId();
    StoredSnapshot snapshot = id == null ? null : history.find(id);
    if (id != null && snapshot == null) {
      throw new NotFoundException(
          ("Snapshot %s has expired before the stream was past it, so the changes since then cannot"
                  + " be known. To resync, empty what the job has written and start it without its"
                  + " state, from the current rows. A 'consumer-id' keeps this from happening.")
              .formatted(id));
    }
    return snapshot;
  }

  /** The branch's newest snapshot; null only for the main branch of an empty table. */
  @Nullable StoredSnapshot head(History history) {
    return branch.equals(History.MAIN) ? history.current() : history.ref(branch);
  }

  /** The snapshot log if it is this branch's and is up to date, or else an empty list. */
  List<History.LogEntry> log(History history) {
    List<History.LogEntry> log = history.log();
    StoredSnapshot current = history.current();
    return branch.equals(History.MAIN)
            && current != null
            && !log.isEmpty()
            && log.get(log.size() - 1).snapshotId() == current.id()
        ? log
        : List.of();
  }

  /** The position at which a snapshot first became current. */
  Position firstPositionOf(History history, StoredSnapshot snapshot) {
    return new Position(snapshot.id(), timesOf(history, snapshot).findFirst().orElse(-1));
  }

  /** The position at which a snapshot last became current. */
  Position lastPositionOf(History history, StoredSnapshot snapshot) {
    return new Position(
        snapshot.id(), timesOf(history, snapshot).reduce(-1, (earlier, later) -> later));
  }

  private LongStream timesOf(History history, StoredSnapshot snapshot) {
    return log(history).stream()
        .filter(entry -> entry.snapshotId() == snapshot.id())
        .mapToLong(History.LogEntry::timestampMillis);
  }

  /** Null if the log does not lead from the position to the goal. */
  private @Nullable List<Position> byLog(
      History history, Position position, StoredSnapshot goal, int limit) {
    List<History.LogEntry> log = log(history);
    int index = log.size() - 1;
    boolean reachesGoal = false;
    for (; index >= 0 && !matches(log.get(index), position); index--) {
      reachesGoal |= log.get(index).snapshotId() == goal.id();
    }
    if (!reachesGoal || (index < 0 && position.snapshotId() != null)) {
      return null;
    }
    List<Position> positions = new ArrayList<>();
    Position last = position;
    for (History.LogEntry entry : log.subList(index + 1, log.size())) {
      if (positions.size() == limit || last.isAt(endSnapshotId)) {
        break;
      } else if (!last.isAt(entry.snapshotId()) && history.find(entry.snapshotId()) != null) {
        last = new Position(entry.snapshotId(), entry.timestampMillis());
        positions.add(last);
      }
    }
    return positions;
  }

  private static boolean matches(History.LogEntry entry, Position position) {
    return position.snapshotId() == null
        ? entry.timestampMillis() <= position.logMillis()
        : position.isAt(entry.snapshotId()) && entry.timestampMillis() == position.logMillis();
  }

  private List<Position> byAncestry(
      History history, @Nullable StoredSnapshot at, StoredSnapshot goal, int limit) {
    if (at != null && at.id() == goal.id()) {
      return List.of();
    }
    List<StoredSnapshot> line = history.ancestry(goal);
    int newer =
        at == null ? line.size() : line.stream().map(StoredSnapshot::id).toList().indexOf(at.id());
    if (at != null && newer < 0) {
      newer =
          (int)
              line.stream()
                  .takeWhile(each -> StoredSnapshot.COMMIT_ORDER.compare(each, at) > 0)
                  .count();
    }
    // If no ancestor is newer, the branch was rolled back, and one step leads to its head.
    int steps = Math.max(1, newer);
    Map<Long, Long> lastTimes = new HashMap<>();
    log(history).forEach(entry -> lastTimes.put(entry.snapshotId(), entry.timestampMillis()));
    return IntStream.range(0, Math.min(steps, limit))
        .mapToObj(i -> line.get(steps - 1 - i).id())
        .map(id -> new Position(id, lastTimes.getOrDefault(id, -1L)))
        .toList();
  }
}
