package dev.thaw.internal.data.vector;

import dev.thaw.schema.StructType;
import java.util.Arrays;
import java.util.function.IntPredicate;

/** Rows stored as one vector per column. A batch may have rows but no columns. */
public final class Batch {
  /** The row count at which a batch is full. */
  public static final int MAX_ROWS = 2048;

  /** The size at which a batch of wide rows is full. */
  public static final int MAX_BYTES = 2 << 20;

  private final Vector[] columns;
  private int size;

  public Batch(Vector[] columns, int size) {
    this.columns = columns;
    this.size = size;
  }

  public static Batch empty(StructType type) {
    return new Batch(Vector.allOf(type.fields(), 16), 0);
  }

  public int size() {
    return size;
  }

  public int columnCount() {
    return columns.length;
  }

  public Vector column(int position) {
    return columns[position];
  }

  /** Counts one row whose values the caller has appended to the columns. */
  public void endRow() {
    size++;
  }

  /** Appends a row of a batch that starts with the same columns. */
  public void appendFrom(Batch source, int row) {
    for (int i = 0; i < columnCount(); i++) {
      column(i).appendFrom(source.column(i), row);
    }
    endRow();
  }

  public void endRows(int count) {
    size += count;
  }

  public boolean isFull() {
    // Measuring the columns after every row would cost more than appending the row.
    return size >= MAX_ROWS || ((size < 16 || size % 16 == 0) && usedBytes() >= MAX_BYTES);
  }

  public long usedBytes() {
    long bytes = 0;
    for (Vector column : columns) {
      bytes += column.usedBytes();
    }
    return bytes;
  }

  public void clear() {
    size = 0;
    for (Vector column : columns) {
      column.clear();
    }
  }

  /** The first columns, without a copy. */
  public Batch firstColumns(int count) {
    return count == columns.length ? this : new Batch(Arrays.copyOf(columns, count), size);
  }

  /** The rows that pass a test, in order; this batch itself if all do. */
  public Batch filter(IntPredicate keep) {
    int[] rows = new int[size];
    int count = 0;
    for (int row = 0; row < size; row++) {
      if (keep.test(row)) {
        rows[count++] = row;
      }
    }
    return count == size ? this : select(rows, count);
  }

  /** A copy of the first {@code count} of the given rows. */
  public Batch select(int[] rows, int count) {
    return new Batch(Vector.selectAll(columns, rows, count), count);
  }
}
