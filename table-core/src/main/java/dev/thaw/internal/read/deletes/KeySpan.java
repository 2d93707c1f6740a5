package dev.thaw.internal.read.deletes;

import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.schema.Field;
import dev.thaw.schema.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Maps null and the integers from {@code lowest} to {@code highest} to the slots of a bitmap. */
record KeySpan(long lowest, long highest) {
  /** The slot that all other integers share. */
  static final int OUTSIDE = 0;

  private static final int NULL = 1;
  private static final int FIRST_VALUE = 2;

  /**
   * The span of the files' bounds. Null unless the key is one integer column, some file has a key
   * other than null, and the bounds of all such files are known and less than {@code limit} apart.
   */
  static @Nullable KeySpan of(List<Field> key, List<ManifestEntry> files, long limit) {
    Type.Kind kind = key.get(0).type().kind();
    if (key.size() > 1 || (kind != Type.Kind.INT && kind != Type.Kind.LONG)) {
      return null;
    }
    long lowest = Long.MAX_VALUE;
    long highest = Long.MIN_VALUE;
    for (ManifestEntry entry : files) {
      ValueRange range = entry.file().metrics().range(key.get(0));
      if (range.lower() instanceof Long lower && range.upper() instanceof Long upper) {
        lowest = Math.min(lowest, lower);
        highest = Math.max(highest, upper);
      } else if (range.mayHaveValue()) {
        return null;
      }
    }
    // Negative if it overflows.
    long distance = highest - lowest;
    boolean narrow = distance >= 0 && distance < Math.min(limit, Integer.MAX_VALUE - FIRST_VALUE);
    return lowest <= highest && narrow ? new KeySpan(lowest, highest) : null;
  }

  int slotCount() {
    return slotOf(highest) + 1;
  }

  int[] slotsOf(Vector keys) {
    int[] slots = new int[keys.size()];
    for (int row = 0; row < slots.length; row++) {
      long key = keys instanceof LongVector longs ? longs.get(row) : ((IntVector) keys).get(row);
      slots[row] = keys.isNull(row) ? NULL : slotOf(key);
    }
    return slots;
  }

  private int slotOf(long key) {
    return key < lowest || key > highest ? OUTSIDE : FIRST_VALUE + (int) (key - lowest);
  }
}
