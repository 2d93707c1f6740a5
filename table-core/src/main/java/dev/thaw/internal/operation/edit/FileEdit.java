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
   * The file's other rows, in new files; none if no row is left.
   *
   * @param sequence that of the snapshot they were read from. The files keep it, so that a running
   *     sink's equality deletes still reach them.
   */
  record Replacement(List<ContentFile> files, long sequence) {}

  List<ContentFile> newFiles() {
    return replacement == null ? List.of() : replacement.files();
  }
}
