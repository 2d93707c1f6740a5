package dev.thaw.internal.format.parquet.encoding;

import dev.thaw.internal.data.encoding.ByteBuilder;
import java.util.Arrays;

/** Reads Parquet's hybrid of repeated runs and bit-packed groups. */
public final class RleDecoder {
  private final ByteSource source;
  private final int width;
  private int leftInRun;
  private boolean packed;
  private int repeated;
  private long bitOffset;

  public RleDecoder(ByteSource source, int width) {
    MalformedException.check(width <= Integer.SIZE, "a bit width is above 32");
    this.source = source;
    this.width = width;
  }

  /** The levels of a column that stores none. */
  public static RleDecoder zeros() {
    RleDecoder decoder = new RleDecoder(new ByteSource(new byte[0]), 0);
    decoder.leftInRun = Integer.MAX_VALUE;
    return decoder;
  }

  /** Consumes levels in the old BIT_PACKED encoding, which fills bytes from the top. */
  public static RleDecoder ofBitPacked(ByteSource source, int count, int width) {
    long bit = 8L * source.take(((long) count * width + 7) / 8);
    int[] levels = new int[count];
    for (int i = 0; i < count; i++) {
      for (int b = 0; b < width; b++, bit++) {
        levels[i] = (levels[i] << 1) | ((source.data()[(int) (bit >>> 3)] >>> (7 - (bit & 7))) & 1);
      }
    }
    ByteBuilder hybrid = new ByteBuilder();
    RleEncoder.encode(levels, count, width, hybrid);
    return new RleDecoder(new ByteSource(hybrid.array(), 0, hybrid.length()), width);
  }

  /** Another decoder over the same values. Call it before reading any. */
  public RleDecoder duplicate() {
    return new RleDecoder(source.duplicate(), width);
  }

  public void read(int[] target, int offset, int count) {
    for (int at = offset, end = offset + count; at < end; ) {
      int length = take(end - at);
      if (packed) {
        unpack(target, at, at + length);
      } else {
        Arrays.fill(target, at, at + length, repeated);
      }
      at += length;
    }
  }

  public void skip(int count) {
    for (int left = count; left > 0; ) {
      int length = take(left);
      bitOffset += (long) length * width;
      left -= length;
    }
  }

  /** Skips values, and returns how many of them equal {@code value}. */
  public int skipCounting(int count, int value) {
    int matches = 0;
    for (int left = count; left > 0; ) {
      int length = take(left);
      if (packed) {
        for (int i = 0; i < length; i++, bitOffset += width) {
          matches += LittleEndian.getBits(source.data(), bitOffset, width) == value ? 1 : 0;
        }
      } else if (repeated == value) {
        matches += length;
      }
      left -= length;
    }
    return matches;
  }

  private void unpack(int[] target, int from, int to) {
    byte[] data = source.data();
    long bit = bitOffset;
    for (int i = from; i < to; i++, bit += width) {
      target[i] = (int) LittleEndian.getBits(data, bit, width);
    }
    bitOffset = bit;
  }

  /** Consumes up to {@code wanted} values of one run, and returns how many. */
  private int take(int wanted) {
    while (leftInRun == 0) {
      startRun();
    }
    int length = Math.min(wanted, leftInRun);
    leftInRun -= length;
    return length;
  }

  private void startRun() {
    long header = source.readVarLong();
    long length = header >>> 1;
    MalformedException.check(length <= Integer.MAX_VALUE, "a run is too long");
    packed = (header & 1) == 1;
    if (packed) {
      // Some writers leave out the padding of the last group.
      long bytes = Math.min(length * width, source.remaining());
      bitOffset = 8L * source.take(bytes);
      leftInRun = (int) Math.min(Integer.MAX_VALUE, width == 0 ? length * 8 : bytes * 8 / width);
    } else {
      repeated = 0;
      for (int shift = 0; shift < width; shift += Byte.SIZE) {
        repeated |= source.readByte() << shift;
      }
      MalformedException.check(RleEncoder.bitWidth(repeated) <= width, "a run's value is too wide");
      leftInRun = (int) length;
    }
  }
}
