package dev.thaw.internal.format.parquet.write;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.value.Decimals;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.parquet.encoding.LittleEndian;
import dev.thaw.internal.format.parquet.encoding.Physical;
import dev.thaw.schema.DecimalType;

/** The non-null values of the page being filled, in PLAIN encoding but with a byte per boolean. */
final class PlainValues {
  private final WrittenColumn column;
  private final ByteBuilder bytes = new ByteBuilder();
  private int count;

  PlainValues(WrittenColumn column) {
    this.column = column;
  }

  ByteBuilder bytes() {
    return bytes;
  }

  int count() {
    return count;
  }

  void clear() {
    bytes.truncate(0);
    count = 0;
  }

  /** Adds the slots from {@code from} up to {@code to}, none of which is null. */
  void add(Vector vector, int from, int to) {
    if (vector instanceof IntVector ints) {
      addInts(ints.values(), from, to);
    } else if (vector instanceof LongVector longs) {
      addLongs(longs.values(), from, to);
    } else if (column.width() == 0) {
      addVariable((BytesVector) vector, from, to);
    } else if (column.type() instanceof DecimalType) {
      addWideDecimals((BytesVector) vector, from, to);
    } else {
      addFixed((BytesVector) vector, from, to);
    }
    count += to - from;
  }

  void addNonNull(Vector vector, int from, int to) {
    for (int start = from, end; start < to; start = end + 1) {
      end = start;
      while (end < to && !vector.isNull(end)) {
        end++;
      }
      if (end > start) {
        add(vector, start, end);
      }
    }
  }

  private void addInts(int[] values, int from, int to) {
    int at = bytes.extend((to - from) * column.width());
    byte[] data = bytes.array();
    if (column.physical() == Physical.BOOLEAN) {
      for (int i = from; i < to; i++) {
        data[at++] = (byte) (values[i] == 0 ? 0 : 1);
      }
    } else {
      for (int i = from; i < to; i++, at += Integer.BYTES) {
        LittleEndian.putInt(data, at, values[i]);
      }
    }
  }

  private void addLongs(long[] values, int from, int to) {
    int at = bytes.extend((to - from) * column.width());
    byte[] data = bytes.array();
    if (column.physical() == Physical.INT32) {
      for (int i = from; i < to; i++, at += Integer.BYTES) {
        if (values[i] != (int) values[i]) {
          throw column.cannotStore("too many digits");
        }
        LittleEndian.putInt(data, at, (int) values[i]);
      }
    } else {
      for (int i = from; i < to; i++, at += Long.BYTES) {
        LittleEndian.putLong(data, at, values[i]);
      }
    }
  }

  private void addVariable(BytesVector values, int from, int to) {
    int at = bytes.extend(values.start(to) - values.start(from) + (to - from) * Integer.BYTES);
    byte[] data = bytes.array();
    for (int i = from; i < to; i++) {
      int length = values.length(i);
      LittleEndian.putInt(data, at, length);
      System.arraycopy(values.data(), values.start(i), data, at + Integer.BYTES, length);
      at += Integer.BYTES + length;
    }
  }

  private void addFixed(BytesVector values, int from, int to) {
    checkLengths(values, from, to, column.width());
    bytes.put(values.data(), values.start(from), (to - from) * column.width());
  }

  private void addWideDecimals(BytesVector values, int from, int to) {
    checkLengths(values, from, to, Decimals.WIDE_BYTES);
    byte[] source = values.data();
    for (int i = from; i < to; i++) {
      if (!Decimals.fits(source, values.start(i), values.end(i), column.width())) {
        throw column.cannotStore("too many digits");
      }
      bytes.put(source, values.end(i) - column.width(), column.width());
    }
  }

  private void checkLengths(BytesVector values, int from, int to, int length) {
    for (int i = from; i < to; i++) {
      if (values.length(i) != length) {
        throw column.cannotStore(values.length(i) + " bytes");
      }
    }
  }

  void writeTo(ByteBuilder page) {
    byte[] data = bytes.array();
    if (column.physical() != Physical.BOOLEAN) {
      page.put(data, 0, bytes.length());
      return;
    }
    for (int start = 0; start < count; start += Byte.SIZE) {
      int bits = 0;
      for (int i = start; i < Math.min(count, start + Byte.SIZE); i++) {
        bits |= data[i] << (i - start);
      }
      page.putByte(bits);
    }
  }
}
