package dev.thaw.internal.operation.edit;

import dev.thaw.internal.snapshot.manifest.ContentFile;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows that a statement removes from one data file.
 *
 * @param replacement null if the file stays, and the rows are deleted by position
 */
record FileEdit(String location, RoaringBitmap removed, @Nullable Replacement replacement) {
  /**
   * New files with the file's remaining rows; empty if no row remains.
   *
   * @param sequence the sequence number of the snapshot that the rows were read from. The new files
   *     keep it, so a running sink's equality deletes still apply to them.
   */
  record Replacement(List<ContentFile> files, long sequence) {}

  List<ContentFile> newFiles() {
    return replacement == null ? List.of() : replacement.files();
  }
}
