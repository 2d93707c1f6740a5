package dev.thaw.internal.read.diff;

import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** The rows that one of several parallel readers takes. Each row is in exactly one partition. */
public sealed interface ReaderPartition {
  static ReaderPartition whole() {
    return new ByPosition(0, 1);
  }

  /** A range of the hash of some fields, so that equal values always go to the same reader. */
  record ByHash(int index, int count, List<Integer> fieldIds) implements ReaderPartition {
    SliceRange slices(String signature) {
      return new SliceRange(
          signature,
          KeyHash.firstSliceOf(index, count),
          KeyHash.firstSliceOf(index + 1, count) - 1);
    }
  }

  /**
   * Whole files, or row ranges of large ones. Nothing is read twice, but it is valid only for a
   * read in which no row cancels another or must follow another.
   */
  record ByPosition(int index, int count) implements ReaderPartition {
    private static final long MIN_ROWS_PER_PART = 1 << 17;

    /** The result depends only on the file, so readers agree even if they prune differently. */
    RoaringBitmap rowsOf(ContentFile file) {
      RoaringBitmap rows = TableFiles.allRows(file);
      long parts = Math.max(1, Math.min(count, file.recordCount() / MIN_ROWS_PER_PART));
      int firstReader = Math.floorMod(HashCommon.murmurHash3(file.location().hashCode()), count);
      long part = Math.floorMod(index - firstReader, count);
      return part >= parts
          ? new RoaringBitmap()
          : rows.selectRange(
              file.recordCount() * part / parts, file.recordCount() * (part + 1) / parts);
    }
  }
}
