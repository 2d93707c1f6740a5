package dev.thaw.internal.format.parquet.write;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.parquet.encoding.LittleEndian;
import dev.thaw.internal.format.parquet.encoding.RleEncoder;
import java.util.Arrays;

/** The repetition or definition levels of the page being filled. */
final class LevelBuffer {
  private static final int[] EMPTY = {};

  private final int max;
  private int[] levels = EMPTY;
  private int count;
  // Pages without a null are the usual case, and need no array.
  private boolean allMax = true;

  LevelBuffer(int max) {
    this.max = max;
  }

  void addMax(int length) {
    if (allMax) {
      count += length;
    } else {
      int at = extend(length);
      Arrays.fill(levels, at, at + length, max);
    }
  }

  /** Adds the definition levels of an optional top-level column. */
  void addNullness(Vector vector, int from, int to) {
    int at = extend(to - from);
    for (int row = from; row < to; row++) {
      levels[at++] = vector.isNull(row) ? 0 : 1;
    }
  }

  void add(int[] source, int from, int to) {
    if (max > 0) {
      int at = extend(to - from);
      System.arraycopy(source, from, levels, at, to - from);
    }
  }

  private int extend(int length) {
    if (count + length > levels.length) {
      levels = Arrays.copyOf(levels, Math.max(count + length, levels.length * 3 / 2));
    }
    if (allMax) {
      Arrays.fill(levels, 0, count, max);
      allMax = false;
    }
    count += length;
    return count - length;
  }

  /** Writes the levels in the layout of a version 1 page, and clears the buffer. */
  void drainTo(ByteBuilder page) {
    if (max > 0) {
      int lengthAt = page.extend(Integer.BYTES);
      if (allMax) {
        RleEncoder.writeRun(max, count, RleEncoder.bitWidth(max), page);
      } else {
        RleEncoder.encode(levels, count, RleEncoder.bitWidth(max), page);
      }
      LittleEndian.putInt(page.array(), lengthAt, page.length() - lengthAt - Integer.BYTES);
    }
    count = 0;
    allMax = true;
  }

  long heapBytes() {
    return (long) Integer.BYTES * levels.length;
  }
}
