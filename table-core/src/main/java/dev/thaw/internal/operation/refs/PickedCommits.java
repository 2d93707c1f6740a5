package dev.thaw.internal.operation.refs;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.commit.StagedWrites;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Commits to apply to a branch: one snapshot, or the chain that was staged under a {@code wap.id}.
 *
 * @param commits oldest first, each the parent of the next
 */
record PickedCommits(List<StoredSnapshot> commits, String branch, @Nullable String wapId) {
  static PickedCommits snapshot(TableMetadata table, long id) {
    History history = table.history();
    StoredSnapshot snapshot = history.snapshot(id);
    String wapId = snapshot.summary(CommitTarget.WAP_ID);
    if (wapId != null && StagedWrites.under(history, wapId).size() > 1) {
      throw new InvalidInputException(
          ("Snapshot %s is one of several that were staged under '%s'. Publish them together, with"
                  + " publish_changes.")
              .formatted(id, wapId));
    }
    PickedCommits picked = new PickedCommits(List.of(snapshot), History.MAIN, wapId);
    picked.checkNotApplied(table);
    return picked;
  }

  static PickedCommits staged(TableMetadata table, String wapId) {
    History history = table.history();
    List<StoredSnapshot> chain = StagedWrites.under(history, wapId);
    String branch = chain.isEmpty() ? History.MAIN : CommitTarget.stagedFor(chain.get(0));
    PickedCommits all = new PickedCommits(chain, branch, wapId);
    List<StoredSnapshot> line = all.branchAncestry(history);
    // A rollback can make the first part of a chain current.
    Set<Long> applied = line.stream().map(StoredSnapshot::id).collect(Collectors.toSet());
    List<StoredSnapshot> rest =
        chain.stream().filter(commit -> !applied.contains(commit.id())).toList();
    if (chain.isEmpty() && !CommitTarget.isPublishedIn(line, wapId)) {
      throw new NotFoundException(
          "Nothing is staged under the 'wap.id' '"
              + wapId
              + "', or it has expired. The snapshots' summaries show the ids.");
    } else if (rest.isEmpty()) {
      throw all.alreadyApplied();
    }
    PickedCommits picked = new PickedCommits(rest, branch, wapId);
    picked.checkNotApplied(table);
    picked.checkChain();
    return picked;
  }

  StoredSnapshot last() {
    return commits.get(commits.size() - 1);
  }

  /** The snapshot that the commits began from; null for an empty table. */
  @Nullable StoredSnapshot parentIn(History history) {
    if (hasLostParent(history)) {
      throw conflict(
          "the snapshot before, "
              + commits.get(0).parentId()
              + ", has expired, so what was changed cannot be known");
    }
    return history.parentOf(commits.get(0));
  }

  /** False if the first of them continues a staged chain. */
  boolean isWhole() {
    return commits.get(0).summary(CommitTarget.WAP_CONTINUED) == null;
  }

  boolean allAre(String operation) {
    return commits.stream().allMatch(commit -> commit.operation().equals(operation));
  }

  boolean hasLostParent(History history) {
    return commits.get(0).parentId() != null && history.parentOf(commits.get(0)) == null;
  }

  @Nullable StoredSnapshot headIn(History history) {
    return history.head(history.refs().containsKey(branch) ? branch : History.MAIN);
  }

  /** Whether the branch has not moved since the commits began. */
  boolean followsHead(History history) {
    StoredSnapshot head = headIn(history);
    return head == null ? commits.get(0).parentId() == null : commits.get(0).isChildOf(head);
  }

  List<StoredSnapshot> branchAncestry(History history) {
    return history.ancestry(headIn(history));
  }

  /** The summary entries that tell which snapshot a copy was made from. */
  Map<String, String> origin() {
    Map<String, String> summary = new LinkedHashMap<>();
    summary.put(CommitTarget.SOURCE_SNAPSHOT_ID, Long.toString(last().id()));
    if (wapId != null) {
      summary.put(CommitTarget.PUBLISHED_WAP_ID, wapId);
    }
    return summary;
  }

  CommitConflictException conflict(String reason) {
    return new CommitConflictException(
        subject()
            + " cannot be applied to '"
            + branch
            + "': "
            + reason
            + ". Nothing was changed. Make the change again on top of '"
            + branch
            + "'"
            + (wapId == null ? "." : ", under a new 'wap.id'."));
  }

  InvalidInputException alreadyApplied() {
    return new InvalidInputException(subject() + " is in '" + branch + "' already.");
  }

  private String subject() {
    return wapId == null ? "Snapshot " + last().id() : "What was staged under '" + wapId + "'";
  }

  private void checkNotApplied(TableMetadata table) {
    History history = table.history();
    List<StoredSnapshot> line = branchAncestry(history);
    String id = Long.toString(last().id());
    for (StoredSnapshot ancestor : line) {
      if (ancestor.id() == last().id()
          || id.equals(ancestor.summary(CommitTarget.SOURCE_SNAPSHOT_ID))
          || (wapId != null && wapId.equals(ancestor.summary(CommitTarget.PUBLISHED_WAP_ID)))) {
        throw alreadyApplied();
      }
    }
    if (!mayBeAppliedInGap(table)) {
      return;
    } else if (wapId != null) {
      throw conflict("later snapshots have expired, and one of them may have published it");
    } else if (history.wasCurrent(last().id())) {
      throw conflict(
          "it was current once, and the snapshots that would show whether it was rolled back have"
              + " expired");
    }
  }

  /** Whether the branch's expired snapshots may be newer than the commits, and went unseen. */
  boolean mayBeAppliedInGap(TableMetadata table) {
    long seen = Math.max(last().sequenceNumber(), StagedWrites.watchOf(table, wapId).sequence());
    List<StoredSnapshot> line = branchAncestry(table.history());
    if (line.stream().anyMatch(commit -> StagedWrites.restoresStateAfter(commit, seen))) {
      return true;
    }
    StoredSnapshot oldest = line.isEmpty() ? null : line.get(line.size() - 1);
    return oldest != null
        && oldest.parentId() != null
        && !oldest.parentId().equals(commits.get(0).parentId())
        && oldest.sequenceNumber() > seen + 1;
  }

  private void checkChain() {
    for (int i = 1; i < commits.size(); i++) {
      if (!commits.get(i).isChildOf(commits.get(i - 1))) {
        throw conflict(
            ("snapshot %s does not follow snapshot %s, so two writers shared the id or a part has"
                    + " expired")
                .formatted(commits.get(i).id(), commits.get(i - 1).id()));
      }
    }
  }
}
