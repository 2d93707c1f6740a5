package dev.thaw.internal.operation.stream;

import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds a branch's old snapshots that still exist, usually thanks to a tag, although expiry has cut
 * them off from its log and its ancestry. Iceberg does not record which branch a snapshot was
 * committed to, so any that may belong to another branch is left out.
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

  private boolean isOfBranch(StoredSnapshot snapshot) {
    if (history.wasCurrent(snapshot.id())) {
      return planner.branch().equals(History.MAIN);
    }
    return snapshot.summary(CommitTarget.WAP_ID) == null
        && !onOtherBranches.contains(snapshot.id())
        && (newestCutElsewhere == null || isBefore(newestCutElsewhere, snapshot));
  }

  private static boolean isBefore(StoredSnapshot one, StoredSnapshot other) {
    return StoredSnapshot.COMMIT_ORDER.compare(one, other) < 0;
  }
}
