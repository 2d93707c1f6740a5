package dev.thaw.internal.data.encoding;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing byte array that is reused from row to row, or from page to page. */
public final class ByteBuilder {
  static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private byte[] bytes = new byte[64];
  private int length;

  /** The backing array, valid until the builder grows. */
  public byte[] array() {
    return bytes;
  }

  public int length() {
    return length;
  }

  public byte[] toArray() {
    return Arrays.copyOf(bytes, length);
  }

  public void truncate(int newLength) {
    length = newLength;
  }

  public void putByte(int value) {
    int at = extend(1);
    bytes[at] = (byte) value;
  }

  public void putInt(int value) {
    int at = extend(Integer.BYTES);
    INT.set(bytes, at, value);
  }

  public void putLong(long value) {
    int at = extend(Long.BYTES);
    LONG.set(bytes, at, value);
  }

  /** Writes a variable-length count, with seven bits per byte. */
  public void putCount(int count) {
    int at = extend(bytesOfCount(count));
    setCount(bytes, at, count);
  }

  /** Returns the offset after the count. */
  static int setCount(byte[] array, int offset, int count) {
    int at = offset;
    int rest = count;
    for (; rest >= 0x80; rest >>>= 7) {
      array[at++] = (byte) (rest | 0x80);
    }
    array[at] = (byte) rest;
    return at + 1;
  }

  static int bytesOfCount(int count) {
    return count < 0x80 ? 1 : (Integer.SIZE + 6 - Integer.numberOfLeadingZeros(count)) / 7;
  }

  public void put(byte[] source, int offset, int count) {
    int at = extend(count);
    System.arraycopy(source, offset, bytes, at, count);
  }

  /** Replaces the content with a range of another array. */
  public void set(byte[] source, int offset, int count) {
    length = 0;
    put(source, offset, count);
  }

  public boolean contentEquals(byte[] other, int offset, int count) {
    return Arrays.equals(bytes, 0, length, other, offset, offset + count);
  }

  /** Adds bytes for the caller to fill through {@link #array}, and returns their offset. */
  public int extend(int count) {
    int start = length;
    length = Math.addExact(start, count);
    if (length > bytes.length) {
      // Doubling would waste too much of a writer's memory on Parquet pages.
      bytes = Arrays.copyOf(bytes, Math.max(length, bytes.length + bytes.length / 2));
    }
    return start;
  }
}
