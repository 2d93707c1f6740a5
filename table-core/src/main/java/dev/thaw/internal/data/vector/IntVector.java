package dev.thaw.internal.data.vector;

import java.util.Arrays;

/** Values of 32 bits. */
public final class IntVector extends Vector {
  private int[] values;

  IntVector(int capacity) {
    values = new int[capacity];
  }

  public int get(int row) {
    return values[row];
  }

  /** The backing array, valid until the vector grows. */
  public int[] values() {
    return values;
  }

  public void append(int value) {
    int row = extend(1);
    values[row] = value;
  }

  /** Adds slots for the caller to fill through {@link #values}, and returns the first. */
  public int extend(int count) {
    if (size + count > values.length) {
      values = Arrays.copyOf(values, grown(values.length, size + count));
    }
    size += count;
    return size - count;
  }

  @Override
  public long usedBytes() {
    return (long) Integer.BYTES * size;
  }

  @Override
  Vector select(int[] rows, int count) {
    IntVector selected = new IntVector(count);
    selected.extend(count);
    for (int i = 0; i < count; i++) {
      selected.values[i] = values[rows[i]];
    }
    return selected.withNullsOf(this, rows);
  }

  @Override
  void appendPlaceholder() {
    append(0);
  }

  @Override
  void appendValueFrom(Vector source, int row) {
    append(((IntVector) source).values[row]);
  }
}
