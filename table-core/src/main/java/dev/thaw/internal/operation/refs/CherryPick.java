package dev.thaw.internal.operation.refs;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.commit.MetadataChange;
import dev.thaw.internal.snapshot.commit.StagedWrites;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Applies a snapshot, or all that was staged under a {@code wap.id}, to its branch in one commit.
 */
public final class CherryPick implements MetadataChange {
  /** Applies picked commits, as one new snapshot, to a branch that has moved since they began. */
  interface BranchMerge extends MetadataChange {
    /** The new snapshot, if the metadata has it. */
    @Nullable StoredSnapshot findIn(TableMetadata metadata);
  }

  /** The last of the snapshots that were applied, and the branch's snapshot that has them. */
  public record Outcome(long sourceId, StoredSnapshot snapshot, History history) {}

  private final TableHandle table;
  private final Function<TableMetadata, PickedCommits> choice;
  private final List<BranchMerge> merges = new ArrayList<>();
  private final List<PickedCommits> forwardedInDoubt = new ArrayList<>();
  private @Nullable PickedCommits picked;
  private @Nullable BranchMerge merge;
  private @Nullable OverwriteCheck overwrites;
  private boolean forwarded;
  private @Nullable Outcome outcome;

  private CherryPick(TableHandle table, Function<TableMetadata, PickedCommits> choice) {
    this.table = table;
    this.choice = choice;
  }

  public static Outcome ofSnapshot(TableHandle table, long snapshotId) {
    return new CherryPick(table, base -> PickedCommits.snapshot(base, snapshotId)).commit();
  }

  public static Outcome ofStaged(TableHandle table, String wapId) {
    return new CherryPick(table, base -> PickedCommits.staged(base, wapId)).commit();
  }

  private Outcome commit() {
    TableMetadata committed = CommitLoop.commit(table, this);
    merges.stream().filter(tried -> tried.findIn(committed) == null).forEach(BranchMerge::abandon);
    return requireNonNull(outcome);
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    if (!findOutcome(base)) {
      PickedCommits applied = choice.apply(base);
      String wapId = applied.wapId();
      if (wapId != null) {
        StagedWrites.checkRetained(base, wapId);
      }
      TableMetadata next = apply(base, applied);
      outcome =
          new Outcome(applied.last().id(), next.history().ref(applied.branch()), next.history());
      return wapId == null ? next : StagedWrites.withLast(next, wapId, null);
    }
    return base;
  }

  private boolean findOutcome(TableMetadata base) {
    History history = base.history();
    for (BranchMerge tried : merges) {
      StoredSnapshot copy = tried.findIn(base);
      if (copy != null) {
        outcome =
            new Outcome(
                Long.parseLong(requireNonNull(copy.summary(CommitTarget.SOURCE_SNAPSHOT_ID))),
                copy,
                history);
        return true;
      }
    }
    for (PickedCommits tried : forwardedInDoubt) {
      if (tried.branchAncestry(history).stream()
          .anyMatch(ancestor -> ancestor.id() == tried.last().id())) {
        outcome = new Outcome(tried.last().id(), tried.last(), history);
        return true;
      }
    }
    return false;
  }

  private TableMetadata apply(TableMetadata base, PickedCommits now) {
    if (!now.equals(picked)) {
      // More was staged since the last attempt.
      merge = null;
    }
    picked = now;
    if (!base.layout().schemaOf(now.last()).keyIds().equals(base.schema().keyIds())) {
      throw now.conflict("the primary key has changed since");
    }
    forwarded = now.followsHead(base.history());
    if (forwarded) {
      StoredRef ref = base.history().refs().get(now.branch());
      RefNames.checkKind(now.branch(), ref, true);
      return RefChange.with(table, base, now.branch(), StoredRef.branchAt(ref, now.last().id()));
    }
    if (merge == null || overwrites == null) {
      overwrites = new OverwriteCheck(table, now);
      merge =
          base.schema().hasKey()
              ? new RowMerge(table, now, Workspace.standard())
              : new FileMerge(table, now);
      merges.add(merge);
    }
    overwrites.check(base);
    return merge.applyTo(base);
  }

  @Override
  public void discardAttempt() {
    merges.forEach(BranchMerge::discardAttempt);
  }

  @Override
  public void keepAttempt() {
    merges.forEach(BranchMerge::keepAttempt);
    if (forwarded) {
      forwardedInDoubt.add(requireNonNull(picked));
    }
  }

  @Override
  public void abandon() {
    merges.forEach(BranchMerge::abandon);
  }
}
