package dev.thaw.internal.operation.stream;

import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.HourlyTags;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a branch's old snapshots that still exist, usually thanks to a tag, although expiry has cut
 * them off from its log and its ancestry. Other engines do not record which branch a snapshot was
 * committed to, and that branch may have been dropped. So theirs count only if main is known to
 * have had them.
 */
final class DetachedSnapshots {
  private final History history;
  private final StepPlanner planner;
  private final Set<Long> onOtherBranches = new HashSet<>();
  // Where expiry has cut another branch's ancestry, any older snapshot may belong to that branch.
  private @Nullable StoredSnapshot newestCutElsewhere;

  DetachedSnapshots(History history, StepPlanner planner) {
    this.history = history;
    this.planner = planner;
    history.refs().entrySet().stream()
        .filter(ref -> ref.getValue().isBranch() && !ref.getKey().equals(planner.branch()))
        .forEach(ref -> addOtherBranch(history.ancestry(history.ref(ref.getKey()))));
  }

  private void addOtherBranch(List<StoredSnapshot> ancestry) {
    ancestry.forEach(snapshot -> onOtherBranches.add(snapshot.id()));
    StoredSnapshot oldest = ancestry.get(ancestry.size() - 1);
    if (oldest.parentId() != null
        && (newestCutElsewhere == null || isBefore(newestCutElsewhere, oldest))) {
      newestCutElsewhere = oldest;
    }
  }

  /** Those strictly between two snapshots, oldest first. Null stands for the empty table. */
  List<Position> between(@Nullable StoredSnapshot from, StoredSnapshot to) {
    if (to.parentId() == null || (from != null && to.isChildOf(from))) {
      return List.of();
    }
    return history.snapshots().values().stream()
        .filter(kept -> (from == null || isBefore(from, kept)) && isBefore(kept, to))
        .filter(this::isOfBranch)
        .sorted(StoredSnapshot.COMMIT_ORDER)
        .map(kept -> planner.firstPositionOf(history, kept))
        .toList();
  }

  /**
   * The known states of the main branch from a time on, in the order in which it had them. After a
   * rollback or a fast-forward, that is not the order of their commits. The branch must have a log.
   */
  List<Position> statesSince(long millis) {
    List<History.LogEntry> log = planner.log(history);
    Set<StoredSnapshot> ancestors = new HashSet<>(history.ancestry(history.current()));
    Stream<Position> committed =
        history.snapshots().values().stream()
            .filter(kept -> isMadeOnBranch(kept) && (ancestors.contains(kept) || isOfBranch(kept)))
            .sorted(StoredSnapshot.COMMIT_ORDER)
            .map(kept -> new Position(kept.id(), kept.timestampMillis()));
    return Stream.concat(
            Stream.concat(committed, namedTimes())
                .filter(
                    at -> at.logMillis() >= millis && at.logMillis() < log.get(0).timestampMillis())
                .sorted(Comparator.comparingLong(Position::logMillis)),
            log.stream()
                .filter(entry -> history.find(entry.snapshotId()) != null)
                .map(entry -> new Position(entry.snapshotId(), entry.timestampMillis())))
        .toList();
  }

  /** The last time at which a snapshot outside the log is known to have been current or new. */
  long lastTimeOf(StoredSnapshot snapshot) {
    return namedTimes()
        .filter(at -> at.isAt(snapshot.id()))
        .mapToLong(Position::logMillis)
        .reduce(snapshot.timestampMillis(), Math::max);
  }

  private Stream<Position> namedTimes() {
    return Stream.of(HourlyTags.in(history.refs()), history.recalled())
        .flatMap(known -> known.entrySet().stream())
        .map(moment -> new Position(moment.getValue(), moment.getKey()));
  }

  private boolean isOfBranch(StoredSnapshot snapshot) {
    if (history.wasCurrent(snapshot.id())) {
      return planner.branch().equals(History.MAIN);
    }
    // The log would have a commit to main from its own time.
    List<History.LogEntry> log = planner.log(history);
    return snapshot.isByThaw()
        && isMadeOnBranch(snapshot)
        && (log.isEmpty() || snapshot.timestampMillis() < log.get(0).timestampMillis())
        && !onOtherBranches.contains(snapshot.id())
        && (newestCutElsewhere == null || isBefore(newestCutElsewhere, snapshot));
  }

  /** False if its summary shows that it was staged, or committed to another branch. */
  private boolean isMadeOnBranch(StoredSnapshot snapshot) {
    String branch = snapshot.summary(CommitTarget.BRANCH);
    return snapshot.summary(CommitTarget.WAP_ID) == null
        && (branch == null || branch.equals(planner.branch()));
  }

  private static boolean isBefore(StoredSnapshot one, StoredSnapshot other) {
    return StoredSnapshot.COMMIT_ORDER.compare(one, other) < 0;
  }
}
