package dev.thaw.internal.format.parquet.encoding;

import dev.thaw.internal.data.encoding.ByteBuilder;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Numbers in byte arrays, in Parquet's byte order. */
public final class LittleEndian {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private LittleEndian() {}

  public static int getInt(byte[] data, int offset) {
    return (int) INTS.get(data, offset);
  }

  public static long getLong(byte[] data, int offset) {
    return (long) LONGS.get(data, offset);
  }

  public static void putInt(byte[] data, int offset, int value) {
    INTS.set(data, offset, value);
  }

  public static void putLong(byte[] data, int offset, long value) {
    LONGS.set(data, offset, value);
  }

  public static void appendInt(ByteBuilder out, int value) {
    int at = out.extend(Integer.BYTES);
    putInt(out.array(), at, value);
  }

  public static ByteBuffer view(byte[] data, int offset, int length) {
    return ByteBuffer.wrap(data, offset, length).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** A bit-packed value of at most 56 bits. */
  static long getBits(byte[] data, long bitOffset, int width) {
    int offset = (int) (bitOffset >>> 3);
    long word =
        offset <= data.length - Long.BYTES
            ? getLong(data, offset)
            : getUpToLong(data, offset, data.length - offset);
    return (word >>> (bitOffset & 7)) & ((1L << width) - 1);
  }

  /** The first {@code length} bytes, or the first eight, with zeros above them. */
  public static long getUpToLong(byte[] data, int at, int length) {
    if (length > 0 && at <= data.length - Long.BYTES) {
      return getLong(data, at) & (-1L >>> (Byte.SIZE * Math.max(0, Long.BYTES - length)));
    }
    long value = 0;
    for (int i = 0; i < length; i++) {
      value |= (data[at + i] & 0xFFL) << (Byte.SIZE * i);
    }
    return value;
  }
}
