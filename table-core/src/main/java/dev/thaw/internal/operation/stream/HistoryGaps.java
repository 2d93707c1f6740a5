package dev.thaw.internal.operation.stream;

import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells whether a step leaves out states that its branch was in, as it does after expiry. */
final class HistoryGaps {
  private final TableMetadata metadata;
  private final History history;
  private final List<History.LogEntry> log;
  private final Map<Position, Integer> turns = new HashMap<>();
  private final Set<Long> parentsOfAbandoned = new HashSet<>();

  HistoryGaps(TableMetadata metadata, StepPlanner planner) {
    this.metadata = metadata;
    this.history = metadata.history();
    this.log = planner.log(history);
    for (int i = 0; i < log.size(); i++) {
      turns.put(new Position(log.get(i).snapshotId(), log.get(i).timestampMillis()), i);
    }
    if (!planner.branch().equals(History.MAIN)) {
      findAbandoned();
    }
  }

  /** Other branches have no log, so a commit that no branch has now may have been taken back. */
  private void findAbandoned() {
    Set<Long> accounted = new HashSet<>();
    history.log().forEach(turn -> accounted.add(turn.snapshotId()));
    history.refs().entrySet().stream()
        .filter(ref -> ref.getValue().isBranch())
        .flatMap(ref -> history.ancestry(history.ref(ref.getKey())).stream())
        .forEach(snapshot -> accounted.add(snapshot.id()));
    history.snapshots().values().stream()
        .filter(kept -> !accounted.contains(kept.id()) && kept.summary(CommitTarget.WAP_ID) == null)
        .map(StoredSnapshot::parentId)
        .filter(Objects::nonNull)
        .forEach(parentsOfAbandoned::add);
  }

  /** {@code next} is null if the stream has no step to take. */
  boolean existAfter(Position position, @Nullable Position next) {
    StoredSnapshot from = StepPlanner.snapshotAt(history, position);
    StoredSnapshot to = next == null ? from : StepPlanner.snapshotAt(history, next);
    if (from == null) {
      return to != null && to.parentId() != null;
    } else if (to == null) {
      return from.sequenceNumber() < metadata.lastSequenceNumber();
    } else if (parentsOfAbandoned.contains(from.id())) {
      return true;
    }
    Integer turn = turns.get(position);
    if (turn != null) {
      return skipsLogEntries(turn, to);
    } else if (from.id() == to.id()) {
      // A rollback has made it current again, and the log no longer says from where.
      return !log.isEmpty() && log.get(log.size() - 1).timestampMillis() > position.logMillis();
    }
    return !to.isChildOf(from)
        || (!log.isEmpty() && to.sequenceNumber() > from.sequenceNumber() + 1);
  }

  private boolean skipsLogEntries(int turn, StoredSnapshot to) {
    int last = turn;
    while (last + 1 < log.size() && log.get(last + 1).snapshotId() == log.get(turn).snapshotId()) {
      last++;
    }
    if (last + 1 == log.size()) {
      return false;
    }
    History.LogEntry following = log.get(last + 1);
    // A new snapshot without a parent follows a replacement, which had emptied the table.
    return following.snapshotId() != to.id()
        || history.lacksLogEntriesAfter(last)
        || (to.parentId() == null && to.timestampMillis() == following.timestampMillis());
  }
}
