package dev.thaw.internal.compact;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.deletes.LiveFiles;
import dev.thaw.internal.metadata.StoredSnapshot;
import dev.thaw.internal.metadata.TableMetadata;
import dev.thaw.internal.sort.Workspace;
import dev.thaw.internal.store.TableHandle;
import dev.thaw.io.Storage;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks in turn on the calling thread. Tasks of one plan share its reading of the manifests.
 */
public final class Worker implements TaskRunner {
  private final TableHandle table;
  private final Workspace workspace;
  private @Nullable LiveFiles live;
  private long liveSnapshotId;

  public Worker(TableHandle table, Workspace workspace) {
    this.table = table;
    this.workspace = workspace;
  }

  @Override
  public <R extends Serializable> void run(List<? extends Task<R>> tasks, Consumer<R> results) {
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
      live = new LiveFiles(table, metadata, snapshot, workspace.memoryBytes());
      liveSnapshotId = snapshotId;
    }
    return live;
  }
}
