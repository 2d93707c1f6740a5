package dev.thaw.internal.data.encoding;

/** Reads what a {@link ByteBuilder} wrote. */
public final class ByteReader {
  private byte[] bytes = {};
  private int position;

  public ByteReader over(byte[] array, int start) {
    bytes = array;
    position = start;
    return this;
  }

  public static int intAt(byte[] array, int offset) {
    return (int) ByteBuilder.INT.get(array, offset);
  }

  public static long longAt(byte[] array, int offset) {
    return (long) ByteBuilder.LONG.get(array, offset);
  }

  byte[] array() {
    return bytes;
  }

  public int position() {
    return position;
  }

  /** Skips bytes, and returns the offset of the first. */
  public int skip(int count) {
    position += count;
    return position - count;
  }

  public byte getByte() {
    return bytes[position++];
  }

  int getInt() {
    return intAt(bytes, skip(Integer.BYTES));
  }

  long getLong() {
    return longAt(bytes, skip(Long.BYTES));
  }

  public int getCount() {
    int count = countAt(bytes, position);
    skip(ByteBuilder.bytesOfCount(count));
    return count;
  }

  static int countAt(byte[] array, int offset) {
    int count = 0;
    for (int at = offset, shift = 0; ; at++, shift += 7) {
      byte next = array[at];
      count |= (next & 0x7F) << shift;
      if (next >= 0) {
        return count;
      }
    }
  }
}
