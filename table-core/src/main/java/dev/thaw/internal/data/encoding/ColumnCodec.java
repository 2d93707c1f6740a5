package dev.thaw.internal.data.encoding;

import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;

/**
 * One primitive column of many rows, in the bytes of {@link RowCodec}. Each row has a place in an
 * array, which moves past its value.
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

  static void encode(Vector column, byte[] out, int[] places) {
    if (column instanceof LongVector longs) {
      encodeLongs(longs, out, places);
    } else if (column instanceof IntVector ints) {
      encodeInts(ints, out, places);
    } else {
      encodeBytes((BytesVector) column, out, places);
    }
  }

  private static void encodeLongs(LongVector column, byte[] out, int[] places) {
    for (int row = 0; row < places.length; row++) {
      int at = places[row];
      if (column.isNull(row)) {
        out[at] = RowCodec.NULL;
        places[row] = at + 1;
      } else {
        out[at] = RowCodec.PRESENT;
        ByteBuilder.LONG.set(out, at + 1, column.get(row));
        places[row] = at + 1 + Long.BYTES;
      }
    }
  }

  private static void encodeInts(IntVector column, byte[] out, int[] places) {
    for (int row = 0; row < places.length; row++) {
      int at = places[row];
      if (column.isNull(row)) {
        out[at] = RowCodec.NULL;
        places[row] = at + 1;
      } else {
        out[at] = RowCodec.PRESENT;
        ByteBuilder.INT.set(out, at + 1, column.get(row));
        places[row] = at + 1 + Integer.BYTES;
      }
    }
  }

  private static void encodeBytes(BytesVector column, byte[] out, int[] places) {
    for (int row = 0; row < places.length; row++) {
      int at = places[row];
      if (column.isNull(row)) {
        out[at] = RowCodec.NULL;
        places[row] = at + 1;
      } else {
        int length = column.length(row);
        out[at] = RowCodec.PRESENT;
        at = ByteBuilder.setCount(out, at + 1, length);
        System.arraycopy(column.data(), column.start(row), out, at, length);
        places[row] = at + length;
      }
    }
  }

  static void decode(byte[] in, int[] places, Vector column) {
    if (column instanceof LongVector longs) {
      decodeLongs(in, places, longs);
    } else if (column instanceof IntVector ints) {
      decodeInts(in, places, ints);
    } else {
      decodeBytes(in, places, (BytesVector) column);
    }
  }

  private static void decodeLongs(byte[] in, int[] places, LongVector column) {
    int first = column.extend(places.length);
    long[] values = column.values();
    for (int row = 0; row < places.length; row++) {
      int at = places[row];
      if (in[at] == RowCodec.NULL) {
        values[first + row] = 0;
        column.markNull(first + row);
        places[row] = at + 1;
      } else {
        values[first + row] = ByteReader.longAt(in, at + 1);
        places[row] = at + 1 + Long.BYTES;
      }
    }
  }

  private static void decodeInts(byte[] in, int[] places, IntVector column) {
    int first = column.extend(places.length);
    int[] values = column.values();
    for (int row = 0; row < places.length; row++) {
      int at = places[row];
      if (in[at] == RowCodec.NULL) {
        values[first + row] = 0;
        column.markNull(first + row);
        places[row] = at + 1;
      } else {
        values[first + row] = ByteReader.intAt(in, at + 1);
        places[row] = at + 1 + Integer.BYTES;
      }
    }
  }

  private static void decodeBytes(byte[] in, int[] places, BytesVector column) {
    for (int row = 0; row < places.length; row++) {
      int at = places[row];
      if (in[at] == RowCodec.NULL) {
        column.appendNull();
        places[row] = at + 1;
      } else {
        int length = ByteReader.countAt(in, at + 1);
        at += 1 + ByteBuilder.bytesOfCount(length);
        column.append(in, at, length);
        places[row] = at + length;
      }
    }
  }
}
