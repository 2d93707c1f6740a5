package dev.thaw.internal.format.parquet.encoding;

/** A range of an array, consumed from the front and never past its end. */
public final class ByteSource {
  private final byte[] data;
  private final int end;
  private int position;

  public ByteSource(byte[] data, int offset, int length) {
    this.data = data;
    this.position = offset;
    this.end = offset + length;
  }

  public ByteSource(byte[] data) {
    this(data, 0, data.length);
  }

  public byte[] data() {
    return data;
  }

  public int position() {
    return position;
  }

  public int remaining() {
    return end - position;
  }

  /** Consumes bytes, and returns where they start in {@link #data}. */
  public int take(long length) {
    MalformedException.check(length >= 0 && length <= remaining(), "a page ends too early");
    int start = position;
    position += (int) length;
    return start;
  }

  public ByteSource slice(long length) {
    return new ByteSource(data, take(length), (int) length);
  }

  public ByteSource duplicate() {
    return new ByteSource(data, position, remaining());
  }

  public int readByte() {
    return data[take(1)] & 0xFF;
  }

  public int readInt() {
    return LittleEndian.getInt(data, take(Integer.BYTES));
  }

  long readVarLong() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = readByte();
      value |= (long) (next & 0x7F) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw new MalformedException("a number in a page is too long");
  }

  long readZigZag() {
    long value = readVarLong();
    return (value >>> 1) ^ -(value & 1);
  }
}
