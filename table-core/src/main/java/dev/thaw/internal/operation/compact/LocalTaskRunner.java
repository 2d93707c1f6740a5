package dev.thaw.internal.operation.compact;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.deletes.LiveFiles;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.io.Storage;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks one by one on the calling thread. It reads the manifests once for all tasks of a plan.
 */
public final class LocalTaskRunner implements TaskRunner {
  private final TableHandle table;
  private final Workspace workspace;
  private @Nullable LiveFiles live;
  private long liveSnapshotId;

  public LocalTaskRunner(TableHandle table, Workspace workspace) {
    this.table = table;
    this.workspace = workspace;
  }

  /** For tasks planned on these files, which must have this workspace. */
  public LocalTaskRunner(TableHandle table, Workspace workspace, BranchFiles planned) {
    this(table, workspace);
    live = planned.files();
    liveSnapshotId = planned.snapshotId();
  }

  @Override
  public <R extends Serializable> void run(
      List<? extends Task<R>> tasks, long maxParallelism, Consumer<R> results) {
    tasks.forEach(task -> results.accept(run(task)));
  }

  public <R extends Serializable> R run(Task<R> task) {
    return table.explained(() -> task.run(this));
  }

  Storage storage() {
    return table.storage();
  }

  Workspace workspace() {
    return workspace;
  }

  LiveFiles filesOf(long snapshotId) {
    if (live == null || liveSnapshotId != snapshotId) {
      TableMetadata metadata =
          table.metadata().history().find(snapshotId) == null ? table.refresh() : table.metadata();
      StoredSnapshot snapshot = metadata.history().find(snapshotId);
      if (snapshot == null) {
        throw new CommitConflictException(
            "Snapshot "
                + snapshotId
                + " expired while its files were being compacted. Run it again.");
      }
      live = new LiveFiles(table, metadata, snapshot, workspace);
      liveSnapshotId = snapshotId;
    }
    return live;
  }
}
