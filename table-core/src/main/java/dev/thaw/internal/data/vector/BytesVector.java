package dev.thaw.internal.data.vector;

import java.util.Arrays;

/** Byte strings, stored consecutively in one array. */
public final class BytesVector extends Vector {
  private byte[] data;
  private int[] offsets;

  BytesVector(int capacity) {
    data = new byte[capacity * 8];
    offsets = new int[capacity + 1];
  }

  /** The backing array, valid until the vector grows. */
  public byte[] data() {
    return data;
  }

  /** The offset of each value, then the total length. Valid until the vector grows. */
  public int[] offsets() {
    return offsets;
  }

  public int start(int row) {
    return offsets[row];
  }

  public int end(int row) {
    return offsets[row + 1];
  }

  public int length(int row) {
    return offsets[row + 1] - offsets[row];
  }

  public byte[] copy(int row) {
    return Arrays.copyOfRange(data, offsets[row], offsets[row + 1]);
  }

  public void append(byte[] value) {
    append(value, 0, value.length);
  }

  public void append(byte[] source, int offset, int length) {
    int start = appendUnfilled(length);
    System.arraycopy(source, offset, data, start, length);
  }

  /** Reserves space for this many more bytes. */
  public void reserve(int bytes) {
    int end = Math.addExact(offsets[size], bytes);
    if (end > data.length) {
      data = Arrays.copyOf(data, grown(data.length, end));
    }
  }

  /** Adds a value for the caller to fill through {@link #data}, and returns its start. */
  public int appendUnfilled(int length) {
    int start = offsets[size];
    reserve(length);
    if (size + 2 > offsets.length) {
      offsets = Arrays.copyOf(offsets, grown(offsets.length, size + 2));
    }
    offsets[++size] = start + length;
    return start;
  }

  @Override
  public long usedBytes() {
    return offsets[size] + (long) Integer.BYTES * size;
  }

  @Override
  Vector select(int[] rows, int count) {
    BytesVector selected = new BytesVector(0);
    selected.size = count;
    selected.offsets = new int[count + 1];
    for (int i = 0; i < count; i++) {
      selected.offsets[i + 1] = Math.addExact(selected.offsets[i], length(rows[i]));
    }
    selected.data = new byte[selected.offsets[count]];
    // Adjacent rows are copied together.
    for (int first = 0, end; first < count; first = end) {
      end = first + 1;
      while (end < count && rows[end] == rows[end - 1] + 1) {
        end++;
      }
      int at = selected.offsets[first];
      System.arraycopy(data, start(rows[first]), selected.data, at, selected.offsets[end] - at);
    }
    return selected.withNullsOf(this, rows);
  }

  @Override
  void appendPlaceholder() {
    appendUnfilled(0);
  }

  @Override
  void appendValueFrom(Vector source, int row) {
    BytesVector bytes = (BytesVector) source;
    append(bytes.data, bytes.start(row), bytes.length(row));
  }
}
