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

/** Detects a step that skips snapshots which its branch once had, as happens after expiry. */
final class HistoryGaps {
  private final TableMetadata metadata;
  private final History history;
  private final List<History.LogEntry> log;
  private final Map<Position, Integer> logIndexes = new HashMap<>();
  private final Set<Long> parentsOfAbandoned = new HashSet<>();

  HistoryGaps(TableMetadata metadata, StepPlanner planner) {
    this.metadata = metadata;
    this.history = metadata.history();
    this.log = planner.log(history);
    for (int i = 0; i < log.size(); i++) {
      logIndexes.put(new Position(log.get(i).snapshotId(), log.get(i).timestampMillis()), i);
    }
    if (!planner.branch().equals(History.MAIN)) {
      findAbandoned();
    }
  }

  /**
   * Only the main branch has a log. On another, a snapshot that no branch reaches may have been
   * rolled back.
   */
  private void findAbandoned() {
    Set<Long> accounted = new HashSet<>();
    history.log().forEach(entry -> accounted.add(entry.snapshotId()));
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
    Integer index = logIndexes.get(position);
    if (index != null) {
      return skipsLogEntries(index, to);
    } else if (from.id() == to.id()) {
      // A rollback has made it current again, and the log has lost the snapshots in between.
      return !log.isEmpty() && log.get(log.size() - 1).timestampMillis() > position.logMillis();
    }
    return !to.isChildOf(from)
        || (!log.isEmpty() && to.sequenceNumber() > from.sequenceNumber() + 1);
  }

  private boolean skipsLogEntries(int index, StoredSnapshot to) {
    int last = index;
    while (last + 1 < log.size() && log.get(last + 1).snapshotId() == log.get(index).snapshotId()) {
      last++;
    }
    if (last + 1 == log.size()) {
      return false;
    }
    History.LogEntry following = log.get(last + 1);
    // A new snapshot without a parent means that the table was replaced, and was empty in between.
    return following.snapshotId() != to.id()
        || history.lacksLogEntriesAfter(last)
        || (to.parentId() == null && to.timestampMillis() == following.timestampMillis());
  }
}
