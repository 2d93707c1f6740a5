package dev.thaw.internal.operation.compact;

import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.write.files.RewriteWriter;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.order.SortOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The data files of a snapshot to rewrite, divided into tasks. */
public record RewritePlan(
    BranchFiles head, WritePlan output, RewriteWriter.Shape shape, List<RewriteTask> tasks) {
  /**
   * Assigns groups of files to tasks.
   *
   * @param groups each holds the files that are merged with each other
   * @param groupsPerTask how many small groups may share a task
   */
  public static RewritePlan of(
      BranchFiles head,
      WritePlan output,
      @Nullable SortOrder order,
      int shards,
      FileSizes sizes,
      List<List<ManifestEntry>> groups,
      int groupsPerTask) {
    RewriteWriter.Shape shape =
        new RewriteWriter.Shape(head.metadata().formatVersion() >= 3, order, shards);
    List<RewriteTask> tasks = new ArrayList<>();
    List<RewriteTask.Group> pending = new ArrayList<>();
    long pendingBytes = 0;
    for (int i = 0; i < groups.size(); i++) {
      long bytes = FileSizes.of(groups.get(i));
      // A group that fits in one file is not cut at the target, which would leave a tiny file.
      pending.add(
          new RewriteTask.Group(
              groups.get(i).stream().map(entry -> entry.file().location()).toList(),
              bytes <= sizes.max() ? sizes.max() : sizes.target()));
      pendingBytes += bytes;
      if (i == groups.size() - 1
          || pending.size() == groupsPerTask
          || pendingBytes >= sizes.min()) {
        tasks.add(new RewriteTask(head.snapshotId(), output, shape, List.copyOf(pending)));
        pending.clear();
        pendingBytes = 0;
      }
    }
    return new RewritePlan(head, output, shape, tasks);
  }

  /** A new file as the table would list it. */
  ManifestEntry entryOf(ContentFile rewritten) {
    return ManifestEntry.uncommitted(rewritten, head.sequenceNumber());
  }
}
