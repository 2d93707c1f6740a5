package dev.thaw.table;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.operation.refs.ArchivedRollback;
import dev.thaw.internal.operation.refs.CherryPick;
import dev.thaw.internal.operation.refs.RefChange;
import dev.thaw.internal.operation.refs.RefNames;
import dev.thaw.internal.snapshot.archive.Recall;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A table's tags and branches, and the ways to move them. Each call is one commit. */
public final class Refs {
  /** A branch's previous snapshot, which is null if the branch is new, and its snapshot now. */
  public record Move(@Nullable Long previousSnapshotId, Snapshot snapshot) {}

  /**
   * The snapshot whose changes were applied, and the one that has them on the branch. They are the
   * same if the branch had no commits in between.
   */
  public record Applied(long sourceSnapshotId, Snapshot snapshot) {}

  private final TableHandle handle;

  Refs(TableHandle handle) {
    this.handle = handle;
  }

  /** Begins a tag: a lasting name for one snapshot. */
  public NewRef newTag(String name) {
    return new NewRef(handle, name, false);
  }

  /** Begins a branch: a line of commits beside {@code main}. */
  public NewRef newBranch(String name) {
    return new NewRef(handle, name, true);
  }

  /**
   * Drops a tag and returns whether it existed. Its snapshot stays until it expires. A consumer's
   * tag cannot be dropped.
   */
  public boolean dropTag(String name) {
    return drop(name, false);
  }

  /** Drops a branch and returns whether it existed. Its snapshots stay until they expire. */
  public boolean dropBranch(String name) {
    return drop(name, true);
  }

  /**
   * Makes any retained snapshot the current one, ancestor or not. The schema stays as it is. An
   * archived snapshot comes back under a new id.
   */
  public Move rollBackTo(long snapshotId) {
    RefChange.Outcome restored =
        handle.<RefChange.@Nullable Outcome>explained(
            () -> ArchivedRollback.commit(handle, snapshotId));
    return restored != null
        ? moved(History.MAIN, restored)
        : move(History.MAIN, history -> history.snapshot(snapshotId));
  }

  /** Makes the snapshot of a tag or branch the current one. */
  public Move rollBackTo(String ref) {
    return move(History.MAIN, history -> history.ref(ref));
  }

  /** Makes the snapshot that was current at a time the current one again. */
  public Move rollBackTo(Instant time) {
    return rollBackTo(time.atZone(ZoneOffset.UTC), false);
  }

  /**
   * As {@link #rollBackTo(Instant)}, but errors show times in the given zone.
   *
   * @param orEarlier if that snapshot has expired, whether to use the newest retained one before it
   */
  public Move rollBackTo(ZonedDateTime time, boolean orEarlier) {
    long millis = time.toInstant().toEpochMilli();
    History past = Recall.ofTimes(millis).addTo(handle, handle.refresh()).history();
    return past.recalled().containsKey(millis)
        ? rollBackTo(handle.explained(() -> past.asOf(millis, orEarlier, time.getZone())).id())
        : move(
            History.MAIN,
            history -> history.withEarlier(past.earlier()).asOf(millis, orEarlier, time.getZone()));
  }

  /**
   * Moves a branch to the snapshot of another ref, which must include all of the branch's commits.
   * A missing branch is created.
   */
  public Move fastForward(String branch, String to) {
    handle.explain(() -> RefNames.checkNew(branch, true));
    return move(
        branch,
        history -> {
          StoredSnapshot target = history.ref(to);
          StoredSnapshot head = history.head(branch);
          RefNames.checkKind(branch, history.refs().get(branch), true);
          List<StoredSnapshot> line = history.ancestry(target);
          if (head != null
              && line.stream().noneMatch(next -> next.id() == head.id() || next.isChildOf(head))) {
            StoredSnapshot oldest = line.get(line.size() - 1);
            boolean unknown =
                oldest.parentId() != null && StoredSnapshot.COMMIT_ORDER.compare(head, oldest) < 0;
            String why =
                unknown
                    ? "may not be an ancestor of that, since snapshots between them have expired"
                    : "is not an ancestor of that, so its changes would be lost";
            throw new CommitConflictException(
                String.format(
                    "'%s' cannot be fast-forwarded to '%s': its snapshot %s %s. Cherry-pick the"
                        + " snapshots of '%s', or replace the branch.",
                    branch, to, head.id(), why, to));
          }
          return target;
        });
  }

  /**
   * Applies one snapshot's changes to {@code main}.
   *
   * @throws CommitConflictException if {@code main} has changed the same keys or, in a table
   *     without a key, the same files
   */
  public Applied cherryPick(long snapshotId) {
    return applied(CherryPick.ofSnapshot(handle, snapshotId));
  }

  /** As {@link #cherryPick}, for everything staged under an audit id. A second call is refused. */
  public Applied publish(String wapId) {
    return applied(CherryPick.ofStaged(handle, wapId));
  }

  private static Applied applied(CherryPick.Outcome outcome) {
    return new Applied(outcome.sourceId(), Snapshot.of(outcome.snapshot(), outcome.history()));
  }

  private boolean drop(String name, boolean isBranch) {
    RefChange.Rule removal =
        (base, existing) -> {
          RefNames.checkKind(name, existing, isBranch);
          if (existing != null) {
            RefNames.checkDrop(name, base);
          }
          return null;
        };
    return RefChange.commit(handle, name, removal).before() != null;
  }

  private Move move(String branch, Function<History, StoredSnapshot> target) {
    return moved(
        branch,
        RefChange.commit(
            handle,
            branch,
            (base, existing) -> StoredRef.branchAt(existing, target.apply(base.history()).id())));
  }

  private static Move moved(String branch, RefChange.Outcome outcome) {
    StoredRef before = outcome.before();
    return new Move(
        before == null ? null : before.snapshotId(),
        Snapshot.of(outcome.history().ref(branch), outcome.history()));
  }
}
