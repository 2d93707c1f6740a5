package dev.thaw.internal.data.encoding;

import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;

/**
 * Converts one primitive column of many rows to and from the bytes of {@link RowCodec}. Each row
 * has an offset into the array, which is advanced past its value.
 */
final class ColumnCodec {

  private ColumnCodec() {}

  static void addLengths(Vector column, int[] lengths) {
    if (column instanceof BytesVector values) {
      addLengthsOfBytes(values, lengths);
    } else {
      int width = column instanceof LongVector ? Long.BYTES : Integer.BYTES;
      for (int row = 0; row < lengths.length; row++) {
        lengths[row] += column.isNull(row) ? 1 : 1 + width;
      }
    }
  }

  private static void addLengthsOfBytes(BytesVector column, int[] lengths) {
    for (int row = 0; row < lengths.length; row++) {
      int length = column.length(row);
      lengths[row] += column.isNull(row) ? 1 : 1 + ByteBuilder.bytesOfCount(length) + length;
    }
  }

  static void encode(Vector column, byte[] out, int[] offsets) {
    if (column instanceof LongVector longs) {
      encodeLongs(longs, out, offsets);
    } else if (column instanceof IntVector ints) {
      encodeInts(ints, out, offsets);
    } else {
      encodeBytes((BytesVector) column, out, offsets);
    }
  }

  private static void encodeLongs(LongVector column, byte[] out, int[] offsets) {
    for (int row = 0; row < offsets.length; row++) {
      int at = offsets[row];
      if (column.isNull(row)) {
        out[at] = RowCodec.NULL;
        offsets[row] = at + 1;
      } else {
        out[at] = RowCodec.PRESENT;
        ByteBuilder.LONG.set(out, at + 1, column.get(row));
        offsets[row] = at + 1 + Long.BYTES;
      }
    }
  }

  private static void encodeInts(IntVector column, byte[] out, int[] offsets) {
    for (int row = 0; row < offsets.length; row++) {
      int at = offsets[row];
      if (column.isNull(row)) {
        out[at] = RowCodec.NULL;
        offsets[row] = at + 1;
      } else {
        out[at] = RowCodec.PRESENT;
        ByteBuilder.INT.set(out, at + 1, column.get(row));
        offsets[row] = at + 1 + Integer.BYTES;
      }
    }
  }

  private static void encodeBytes(BytesVector column, byte[] out, int[] offsets) {
    for (int row = 0; row < offsets.length; row++) {
      int at = offsets[row];
      if (column.isNull(row)) {
        out[at] = RowCodec.NULL;
        offsets[row] = at + 1;
      } else {
        int length = column.length(row);
        out[at] = RowCodec.PRESENT;
        at = ByteBuilder.setCount(out, at + 1, length);
        System.arraycopy(column.data(), column.start(row), out, at, length);
        offsets[row] = at + length;
      }
    }
  }

  static void decode(byte[] in, int[] offsets, Vector column) {
    if (column instanceof LongVector longs) {
      decodeLongs(in, offsets, longs);
    } else if (column instanceof IntVector ints) {
      decodeInts(in, offsets, ints);
    } else {
      decodeBytes(in, offsets, (BytesVector) column);
    }
  }

  private static void decodeLongs(byte[] in, int[] offsets, LongVector column) {
    int first = column.extend(offsets.length);
    long[] values = column.values();
    for (int row = 0; row < offsets.length; row++) {
      int at = offsets[row];
      if (in[at] == RowCodec.NULL) {
        values[first + row] = 0;
        column.markNull(first + row);
        offsets[row] = at + 1;
      } else {
        values[first + row] = ByteReader.longAt(in, at + 1);
        offsets[row] = at + 1 + Long.BYTES;
      }
    }
  }

  private static void decodeInts(byte[] in, int[] offsets, IntVector column) {
    int first = column.extend(offsets.length);
    int[] values = column.values();
    for (int row = 0; row < offsets.length; row++) {
      int at = offsets[row];
      if (in[at] == RowCodec.NULL) {
        values[first + row] = 0;
        column.markNull(first + row);
        offsets[row] = at + 1;
      } else {
        values[first + row] = ByteReader.intAt(in, at + 1);
        offsets[row] = at + 1 + Integer.BYTES;
      }
    }
  }

  private static void decodeBytes(byte[] in, int[] offsets, BytesVector column) {
    for (int row = 0; row < offsets.length; row++) {
      int at = offsets[row];
      if (in[at] == RowCodec.NULL) {
        column.appendNull();
        offsets[row] = at + 1;
      } else {
        int length = ByteReader.countAt(in, at + 1);
        at += 1 + ByteBuilder.bytesOfCount(length);
        column.append(in, at, length);
        offsets[row] = at + length;
      }
    }
  }
}
