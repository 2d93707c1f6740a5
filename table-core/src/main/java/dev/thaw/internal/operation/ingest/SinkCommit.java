package dev.thaw.internal.operation.ingest;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.commit.MetadataChange;
import dev.thaw.internal.snapshot.commit.PendingFiles;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.internal.write.flush.WriteCommit;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Commits a flush exactly once. Every attempt first reads the sink's record in the table, so that a
 * task that was replaced but is still running cannot commit the flush again.
 */
public final class SinkCommit implements MetadataChange {
  public static final String IDENTITY = "thaw.sink-id";
  public static final String FLUSH = "thaw.flush";
  private static final String CHECKPOINT_ID = "thaw.checkpoint-id";

  private final TableHandle table;
  private final Flush flush;
  private final boolean restored;
  private final WriteCommit write;

  private SinkCommit(CommitContext context, Flush flush, boolean restored) {
    SinkState state = flush.state();
    this.table = context.table();
    this.flush = flush;
    this.restored = restored;
    this.write =
        new WriteCommit(
            context,
            new CommitTarget(state.branch(), flush.wapId()),
            flush.files(),
            Map.of(
                IDENTITY,
                state.identity(),
                FLUSH,
                Long.toString(state.flushes()),
                CHECKPOINT_ID,
                Long.toString(flush.checkpointId())));
  }

  /**
   * Returns the new snapshot, or null if the flush was in the table already. It never deletes the
   * flush's files on a failure, since a checkpoint may name them.
   *
   * @param restored whether the flush comes from restored state, in which case a later run may have
   *     committed further flushes already
   */
  public static @Nullable StoredSnapshot commit(
      CommitContext context, Flush flush, boolean restored) {
    SinkCommit commit = new SinkCommit(context, flush, restored);
    StoredSnapshot snapshot = commit.write.commit(commit);
    if (snapshot != null && !restored) {
      context.committed(snapshot, flush.files());
    }
    return snapshot;
  }

  @Override
  public boolean waitsAt(TableMetadata base) {
    return write.waitsAt(base);
  }

  @Override
  public boolean leavesRemovalRunning() {
    return true;
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    table.checkSameTable(flush.state().tableUuid(), base);
    if (isCommitted(base)) {
      return base;
    } else if (ReplacedRuns.contains(base, flush.state().lastRun())) {
      throw refusal(
          "holds rows that another job has read again, after it took over this job's"
              + " 'consumer-id'. Let that job go on, or start this one without its state");
    } else if (ProgressRecords.isJobOfAnother(base, flush.state()) && SinkTag.isOn(flush.files())) {
      // The other identity may be removing these files as orphans right now.
      throw refusal(
          "is of a job that restarted without state after a savepoint. That job and one that was"
              + " restored from the savepoint write the same rows, and the other one has committed"
              + " first. Go on with that one, and cancel this one");
    } else if (mayHaveLostFiles(base)) {
      checkFilesExist();
    }
    write.skipFileCheck();
    write.ruleOutEarlierAttempts();
    TableMetadata next = write.applyTo(base);
    return next.withProperties(ProgressRecords.with(next, flush, table.nowMillis()));
  }

  private boolean mayHaveLostFiles(TableMetadata base) {
    ProgressRecords.Progress last = ProgressRecords.find(base, flush.state());
    return restored || last == null || PendingFiles.areWorthChecking(table, last.millis());
  }

  private void checkFilesExist() {
    String missing = PendingFiles.findMissing(table.storage(), flush.files().allFiles());
    // Another task may just have committed the flush, and deleted the files that it did not need.
    if (missing != null && !isCommitted(table.refresh())) {
      throw refusal(
          "was never committed, and its file "
              + missing
              + " is gone, perhaps removed as an orphan. Bring the file back, or start the job"
              + " without its state and have it write those rows again");
    }
  }

  private boolean isCommitted(TableMetadata base) {
    SinkState state = flush.state();
    ProgressRecords.Progress progress = ProgressRecords.find(base, state);
    if (progress == null) {
      if (ProgressRecords.mayBeEvicted(base, state)) {
        throw refusal(
            "is so old that the table no longer records whether it was committed. Check the table"
                + " for its rows, and start the job without its state");
      } else if (state.flushes() > 1
          && base.properties().get(ProgressRecords.EVICTED_THROUGH) == null) {
        throw refusal(
            "follows commits that the table has no record of. Restore the properties that start"
                + " with '"
                + ProgressRecords.PREFIX
                + "', or start the job without its state");
      }
      return false;
    } else if (progress.flushes() == state.flushes() - 1
        && progress.run().equals(flush.previousRun())) {
      return false;
    } else if (progress.flushes() >= state.flushes() && progress.run().equals(state.lastRun())) {
      checkSameBoundaries(progress);
      return true;
    } else if (restored && progress.flushes() > state.flushes()) {
      return true;
    }
    throw refusal(
        "does not follow this sink's last commit, which was for checkpoint "
            + progress.checkpointId()
            + ". Either a second job was started from this one's savepoint, or the table's metadata"
            + " was replaced by an older copy. If two jobs run, stop one. Then start this one"
            + " without its state");
  }

  /**
   * A job without checkpoints keeps its run id when it restarts. Two flushes with the same number
   * then hold the same rows only if savepoints divided the input at the same points.
   */
  private void checkSameBoundaries(ProgressRecords.Progress progress) {
    boolean same =
        progress.flushes() == flush.state().flushes()
            ? progress.checkpointId() == flush.checkpointId() && progress.finished() == flush.last()
            : progress.finished() || !flush.last();
    if (!same) {
      throw refusal(
          "holds other rows than in an earlier attempt of this job, which took no checkpoints and"
              + " committed a part of its input up to a savepoint. Roll the table back to before"
              + " this job, and run it again");
    }
  }

  private CommitConflictException refusal(String reason) {
    return new CommitConflictException(
        "The flush of checkpoint " + flush.checkpointId() + " " + reason + ".");
  }

  @Override
  public void discardAttempt() {
    write.discardAttempt();
  }

  @Override
  public void abandon() {
    write.abandon();
  }

  @Override
  public void keepAttempt() {
    write.keepAttempt();
  }
}
