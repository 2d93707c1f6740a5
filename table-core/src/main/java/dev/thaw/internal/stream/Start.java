package dev.thaw.internal.stream;

import dev.thaw.error.NotFoundException;
import dev.thaw.internal.lane.Lane;
import dev.thaw.internal.lane.LaneLayout;
import dev.thaw.internal.lane.Position;
import dev.thaw.internal.metadata.History;
import dev.thaw.internal.metadata.StoredSnapshot;
import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a read begins.
 *
 * @param position the rows that the reader is taken to have
 * @param firstTarget the end of the first step, if the route does not decide it
 */
public record Start(Position position, @Nullable Position firstTarget) implements Serializable {
  /** Before the first commit: every retained commit follows. */
  public static final Start BEGINNING = new Start(Position.EMPTY, null);

  /**
   * All rows of a snapshot, then the changes after it. Null stands for a table without snapshots.
   */
  public static Start withRowsOf(History history, Route route, @Nullable StoredSnapshot snapshot) {
    return snapshot == null
        ? BEGINNING
        : new Start(Position.EMPTY, route.lastTurn(history, snapshot));
  }

  /** The current rows, or those at the route's end, then the changes after them. */
  public static Start withCurrentRows(History history, Route route) {
    return withRowsOf(history, route, latest(history, route));
  }

  /** All rows of the oldest retained snapshot, then the changes after it. */
  public static Start withEarliestRows(History history, Route route) {
    StoredSnapshot latest = latest(history, route);
    if (latest == null) {
      return BEGINNING;
    }
    List<StoredSnapshot> line = history.ancestry(latest);
    return new Start(Position.EMPTY, route.firstTurn(history, line.get(line.size() - 1)));
  }

  /** The changes after a snapshot. */
  public static Start after(History history, Route route, @Nullable StoredSnapshot snapshot) {
    return snapshot == null ? BEGINNING : new Start(route.lastTurn(history, snapshot), null);
  }

  /** The changes of a snapshot's own commit, and those after it. */
  public static Start including(History history, Route route, @Nullable StoredSnapshot snapshot) {
    if (snapshot == null) {
      return BEGINNING;
    }
    StoredSnapshot parent = history.parentOf(snapshot);
    if (parent == null && snapshot.parentId() != null) {
      throw expiredBefore(snapshot);
    }
    return new Start(
        parent == null ? Position.EMPTY : route.firstTurn(history, parent),
        route.lastTurn(history, snapshot));
  }

  /** The changes that happened at or after a time. */
  public static Start atTime(History history, Route route, long timestampMillis) {
    List<History.LogEntry> turns = turns(history, route);
    for (int i = turns.size() - 1; i >= 0; i--) {
      History.LogEntry turn = turns.get(i);
      if (turn.timestampMillis() < timestampMillis) {
        return new Start(
            new Position(history.snapshot(turn.snapshotId()).id(), turn.timestampMillis()), null);
      }
    }
    if (!turns.isEmpty() && history.snapshot(turns.get(0).snapshotId()).parentId() != null) {
      throw expiredBefore(history.snapshot(turns.get(0).snapshotId()));
    }
    return BEGINNING;
  }

  /** The snapshot that a branch was at, at a time. */
  public static StoredSnapshot asOf(History history, String branch, long timestampMillis) {
    return new History(history.snapshots(), Map.of(), turns(history, new Route(branch, null)))
        .asOf(timestampMillis);
  }

  /** The route's last snapshot so far. */
  public static @Nullable StoredSnapshot latest(History history, Route route) {
    return route.endSnapshotId() == null
        ? route.head(history)
        : history.snapshot(route.endSnapshotId());
  }

  public List<Lane> lanes(LaneLayout layout) {
    return IntStream.range(0, layout.laneCount())
        .mapToObj(index -> new Lane(layout, index, position, firstTarget, 0, 0, 0, 1))
        .toList();
  }

  /** When the branch moved where: from the log, or for lack of one from its commits. */
  private static List<History.LogEntry> turns(History history, Route route) {
    StoredSnapshot head = route.head(history);
    if (head == null || !route.log(history).isEmpty()) {
      return route.log(history);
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
