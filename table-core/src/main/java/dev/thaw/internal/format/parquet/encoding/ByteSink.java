package dev.thaw.internal.format.parquet.encoding;

import java.util.Arrays;

/** A byte array that starts empty and grows. */
public final class ByteSink {
  private static final byte[] EMPTY = {};

  private byte[] data = EMPTY;
  private int size;

  /** The backing array, valid until the sink grows. */
  public byte[] data() {
    return data;
  }

  public int size() {
    return size;
  }

  public int capacity() {
    return data.length;
  }

  public void truncate(int newSize) {
    size = newSize;
  }

  /** Adds bytes for the caller to fill through {@link #data}, and returns their start. */
  public int extend(int length) {
    int end = Math.addExact(size, length);
    if (end > data.length) {
      long grown = Math.min(Integer.MAX_VALUE - 8, data.length * 3L / 2 + 32);
      data = Arrays.copyOf(data, (int) Math.max(end, grown));
    }
    size = end;
    return end - length;
  }

  public void writeByte(int value) {
    int at = extend(1);
    data[at] = (byte) value;
  }

  public void writeInt(int value) {
    int at = extend(Integer.BYTES);
    LittleEndian.putInt(data, at, value);
  }

  public void write(byte[] source, int offset, int length) {
    int at = extend(length);
    System.arraycopy(source, offset, data, at, length);
  }

  void writeVarLong(long value) {
    long rest = value;
    for (; rest >= 0x80; rest >>>= 7) {
      writeByte((int) rest | 0x80);
    }
    writeByte((int) rest);
  }
}
