package dev.thaw.internal.operation.edit;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Refuses an overwrite of partitions if a bucket hash would decide which old rows stay. Users
 * cannot see which rows share a bucket. So the overwrite is allowed only if replacing the buckets
 * that get new rows gives the same table as replacing all buckets of their partitions.
 */
final class BucketCheck {
  private final RowPredicate.InPartitions filled;
  private final RowPredicate.InPartitions inAnyBucket;
  private @Nullable BranchFiles checked;

  BucketCheck(RowPredicate.InPartitions filled) {
    this.filled = filled;
    this.inAnyBucket = filled.inAnyBucket();
  }

  void check(BranchFiles head) {
    if (inAnyBucket.spec().equals(filled.spec())) {
      return;
    }
    DeleteChanges deleteChanges = checked == null ? null : new DeleteChanges(checked, head);
    List<FileRows> staying = new ArrayList<>();
    for (ManifestEntry entry : head.files().data()) {
      if (deleteChanges == null || deleteChanges.mayDiffer(entry)) {
        RoaringBitmap rows = positions(inAnyBucket, head, entry.file());
        if (!rows.isEmpty()) {
          rows.andNot(positions(filled, head, entry.file()));
        }
        if (!rows.isEmpty()) {
          staying.add(new FileRows(entry, rows));
        }
      }
    }
    head.files().keepLive(staying);
    if (staying.stream().anyMatch(rows -> !rows.rows().isEmpty())) {
      throw new InvalidInputException(
          "The table is partitioned by "
              + filled.spec().describe(head.metadata().schema())
              + ", and the new rows fill only some of the buckets, so a hash would decide which old"
              + " rows are removed and which stay. Nothing was changed. Say which rows to replace"
              + " with the option 'overwrite-filter' (overwriteMatching in Java), or replace the"
              + " whole table with 'overwrite-mode'='static'.");
    }
    checked = head;
  }

  private static RoaringBitmap positions(RowPredicate test, BranchFiles head, ContentFile file) {
    return switch (test.onFile(file, head.metadata().layout())) {
      case NONE -> new RoaringBitmap();
      case SOME -> test.positionsIn(head.files().files(), file);
      case ALL -> TableFiles.allRows(file);
    };
  }
}
