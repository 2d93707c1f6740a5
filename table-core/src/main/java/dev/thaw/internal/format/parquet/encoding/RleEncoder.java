package dev.thaw.internal.format.parquet.encoding;

import dev.thaw.internal.data.encoding.ByteBuilder;

/** Writes Parquet's hybrid of repeated runs and bit-packed groups. */
public final class RleEncoder {
  private static final int GROUP = 8;
  // Some readers expect the header of a packed run to be one byte.
  private static final int MAX_PACKED = 63 * GROUP;

  private RleEncoder() {}

  public static int bitWidth(int maxValue) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(maxValue);
  }

  public static void encode(int[] values, int count, int width, ByteBuilder out) {
    int unwritten = 0;
    // Only the last packed group may be partial, so a run starts where a group would.
    for (int start = 0, end; start <= count - GROUP; start = end) {
      end = start + GROUP;
      if (isOneValue(values, start)) {
        while (end < count && values[end] == values[start]) {
          end++;
        }
        writePacked(values, unwritten, start, width, out);
        writeRun(values[start], end - start, width, out);
        unwritten = end;
      }
    }
    writePacked(values, unwritten, count, width, out);
  }

  /** Branch-free, because mixed values would cause mispredictions. */
  private static boolean isOneValue(int[] values, int groupStart) {
    int differing = 0;
    for (int i = 1; i < GROUP; i++) {
      differing |= values[groupStart + i] ^ values[groupStart];
    }
    return differing == 0;
  }

  public static void writeRun(int value, int count, int width, ByteBuilder out) {
    writeHeader((long) count << 1, out);
    for (int shift = 0; shift < width; shift += Byte.SIZE) {
      out.putByte(value >>> shift);
    }
  }

  /** A run's length, shifted left, with a low bit that says whether it is bit-packed. */
  static void writeHeader(long header, ByteBuilder out) {
    long rest = header;
    for (; rest >= 0x80; rest >>>= 7) {
      out.putByte((int) rest | 0x80);
    }
    out.putByte((int) rest);
  }

  private static void writePacked(int[] values, int from, int to, int width, ByteBuilder out) {
    for (int start = from; start < to; start += MAX_PACKED) {
      int end = Math.min(to, start + MAX_PACKED);
      int groups = (end - start + GROUP - 1) / GROUP;
      out.putByte((groups << 1) | 1);
      int at = out.extend(groups * width);
      byte[] data = out.array();
      long pending = 0;
      int bits = 0;
      for (int i = start; i < end; i++) {
        pending |= (long) values[i] << bits;
        bits += width;
        if (bits >= Integer.SIZE) {
          LittleEndian.putInt(data, at, (int) pending);
          at += Integer.BYTES;
          pending >>>= Integer.SIZE;
          bits -= Integer.SIZE;
        }
      }
      for (; at < out.length(); pending >>>= Byte.SIZE) {
        data[at++] = (byte) pending;
      }
    }
  }
}
