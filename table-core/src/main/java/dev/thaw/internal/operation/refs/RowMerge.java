package dev.thaw.internal.operation.refs;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.read.diff.KeyCheck;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.read.diff.ReaderPartition;
import dev.thaw.internal.read.diff.RepeatedKey;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.commit.StagedWrites;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.internal.write.flush.NewlyDeletedKeys;
import dev.thaw.internal.write.flush.WriteCommit;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The merge for a table with a key: writes the changed rows again, as upserts and deletes, unless
 * the branch has changed one of their keys too. Their own files cannot be reused, since their
 * equality deletes were chosen and scoped for the table as it was then.
 */
final class RowMerge implements CherryPick.BranchMerge {
  private final TableHandle table;
  private final PickedCommits picked;
  private final Workspace workspace;
  // The commit reads it at each attempt.
  private final Map<String, String> summary = new LinkedHashMap<>();
  private @Nullable ChangedKeys keys;
  private @Nullable Long checkedUpTo;
  private @Nullable WrittenFiles written;
  private @Nullable WriteCommit commit;

  RowMerge(TableHandle table, PickedCommits picked, Workspace workspace) {
    this.table = table;
    this.picked = picked;
    this.workspace = workspace;
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    History history = base.history();
    StoredSnapshot parent = picked.parentIn(history);
    StoredSnapshot head = picked.headIn(history);
    Differ differ = new Differ(table, base, workspace);
    if (keys == null) {
      checkUniqueKeys(base, parent);
      keys = new ChangedKeys(base.schema(), parent, picked.last(), workspace.memoryBytes());
    }
    // A later attempt looks only at what is new, and so can keep up with a running sink.
    StoredSnapshot checked = checkedUpTo == null ? null : history.find(checkedUpTo);
    String key = keys.firstAlsoChanged(differ, checked == null ? parent : checked, head);
    NewlyDeletedKeys pickedDeletes = deletedBetween(base, parent, picked.last());
    NewlyDeletedKeys branchDeletes = deletedBetween(base, parent, head);
    if (key == null && !branchDeletes.files().isEmpty()) {
      key = keys.firstAmong(differ, part -> branchDeletes.read());
    }
    if (key == null && head != null && !pickedDeletes.files().isEmpty()) {
      key =
          new ChangedKeys(
                  base.schema(), checked == null ? parent : checked, head, workspace.memoryBytes())
              .firstAmong(differ, part -> pickedDeletes.read());
    }
    if (key != null) {
      throw picked.conflict("both have changed the row " + key);
    }
    checkedUpTo = head == null ? null : head.id();
    summary.putAll(picked.origin());
    summary.put(
        DeletedKeyFiles.SUMMARY_KEY,
        deletesOfBoth(base, parent, pickedDeletes, branchDeletes).text());
    if (commit == null) {
      written = write(base, differ, parent);
      commit =
          new WriteCommit(
              new CommitContext(table, Map.of(), workspace),
              CommitTarget.branch(picked.branch()),
              written,
              summary);
    }
    return commit.applyTo(base);
  }

  /** New files of deletes may repeat older ones, which must stay forgotten after a TRUNCATE. */
  private DeletedKeyFiles deletesOfBoth(
      TableMetadata base,
      @Nullable StoredSnapshot parent,
      NewlyDeletedKeys ofPicked,
      NewlyDeletedKeys ofBranch) {
    History history = base.history();
    boolean hadDeletes = !ofPicked.earlier().files().isEmpty();
    boolean pickedForgot = hadDeletes && anyWithoutDeletes(base, picked.commits().stream());
    boolean branchForgot =
        hadDeletes
            && (StagedWrites.watchOf(base, picked.wapId()).forgotDeletes()
                || anyWithoutDeletes(
                    base,
                    history.ancestry(picked.headIn(history)).stream()
                        .takeWhile(commit -> parent == null || commit.id() != parent.id())));
    if (pickedForgot && !branchForgot && !ofBranch.files().isEmpty()) {
      throw picked.conflict("it empties the table, from which keys have been deleted since");
    } else if (branchForgot && !pickedForgot && !ofPicked.files().isEmpty()) {
      throw picked.conflict("it deletes keys, and the table has been emptied or rolled back since");
    }
    return (pickedForgot && !branchForgot ? DeletedKeyFiles.NONE : ofBranch.later())
        .plus(ofPicked.files());
  }

  private boolean anyWithoutDeletes(TableMetadata base, Stream<StoredSnapshot> commits) {
    long now = table.nowMillis();
    return commits.anyMatch(
        commit -> DeletedKeyFiles.at(base, picked.branch(), commit, now).files().isEmpty());
  }

  private NewlyDeletedKeys deletedBetween(
      TableMetadata base, @Nullable StoredSnapshot from, @Nullable StoredSnapshot to) {
    long now = table.nowMillis();
    return new NewlyDeletedKeys(
        table.storage(),
        base,
        DeletedKeyFiles.at(base, picked.branch(), from, now),
        DeletedKeyFiles.at(base, picked.branch(), to, now));
  }

  /** Another engine may have staged two rows with one key, and upserts would keep only one. */
  private void checkUniqueKeys(TableMetadata base, @Nullable StoredSnapshot parent) {
    Query rows = Query.scan(base.schema().struct(), Condition.always());
    RepeatedKey repeated =
        new KeyCheck(table, base, rows, base.schema().keyIds(), ReaderPartition.whole(), workspace)
            .find(parent, picked.last());
    if (repeated != null) {
      throw new InvalidInputException(
          repeated.describe()
              + ". Nothing was changed. Stage the changes again with one row for each key.");
    }
  }

  private WrittenFiles write(TableMetadata base, Differ differ, @Nullable StoredSnapshot parent) {
    Query everything =
        new Query(base.schema().struct(), Condition.always(), base.schema().keyIds(), true);
    try (ChangeWriter writer =
            ChangeWriter.ofWholeRows(
                table.storage(), WritePlan.of(table, base, Map.of()), workspace);
        Cursor<ChangeBatch> changes = differ.diff(parent, picked.last(), everything)) {
      for (ChangeBatch batch = changes.next(); batch != null; batch = changes.next()) {
        Batch rows = batch.rows();
        for (int row = 0; row < batch.size(); row++) {
          writer.write(
              batch.kinds()[row], row, (index, pending) -> pending.appendFrom(rows, index));
        }
      }
      return writer.flush();
    }
  }

  @Override
  public @Nullable StoredSnapshot findIn(TableMetadata metadata) {
    return commit == null ? null : commit.complete(metadata);
  }

  @Override
  public void discardAttempt() {
    if (commit != null) {
      commit.discardAttempt();
    }
  }

  @Override
  public void keepAttempt() {
    if (commit != null) {
      commit.keepAttempt();
    }
  }

  @Override
  public void abandon() {
    if (written != null) {
      written.discard(table.storage());
    }
  }
}
