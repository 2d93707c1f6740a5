package dev.thaw.internal.read.diff;

import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * The part of a table's rows that one of several parallel readers takes. The parts cover every row
 * once.
 */
public sealed interface ReaderPartition {
  static ReaderPartition whole() {
    return new ByPosition(0, 1);
  }

  /** A range of the hash of some fields, so that equal values always take the same reader. */
  record ByHash(int index, int count, List<Integer> fieldIds) implements ReaderPartition {
    SliceRange slices(String signature) {
      return new SliceRange(signature, firstSlice(index), firstSlice(index + 1) - 1);
    }

    // Rounded up, as Flink deals key groups out to subtasks, so that lanes line up with the sink's
    // writers.
    private int firstSlice(int lane) {
      return (lane * KeyHash.SLICES + count - 1) / count;
    }
  }

  /**
   * Files, or ranges of large ones. Nothing is read twice, but it suits only a read in which no row
   * can cancel or follow another.
   */
  record ByPosition(int index, int count) implements ReaderPartition {
    private static final long LEAST_ROWS_PER_PART = 1 << 17;

    /** It depends on the file alone, so readers agree on it whatever else they have pruned. */
    RoaringBitmap rowsOf(ContentFile file) {
      RoaringBitmap rows = TableFiles.allRows(file);
      long parts = Math.max(1, Math.min(count, file.recordCount() / LEAST_ROWS_PER_PART));
      int firstReader = Math.floorMod(HashCommon.murmurHash3(file.location().hashCode()), count);
      long part = Math.floorMod(index - firstReader, count);
      return part >= parts
          ? new RoaringBitmap()
          : rows.selectRange(
              file.recordCount() * part / parts, file.recordCount() * (part + 1) / parts);
    }
  }
}
