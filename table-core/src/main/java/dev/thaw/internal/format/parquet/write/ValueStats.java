package dev.thaw.internal.format.parquet.write;

import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.format.parquet.encoding.LittleEndian;
import dev.thaw.schema.DecimalType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Exact statistics of a page, a chunk or a whole column.
 *
 * @param count the values, nulls and NaNs included
 * @param min the least scalar that is neither null nor NaN
 */
record ValueStats(long count, long nulls, long nans, @Nullable Object min, @Nullable Object max) {
  static final ValueStats EMPTY = new ValueStats(0, 0, 0, null, null);

  static ValueStats ofPage(WrittenColumn column, PlainValues values, int nulls) {
    ValueStats onlyNulls = new ValueStats(nulls, nulls, 0, null, null);
    if (values.count() == 0) {
      return onlyNulls;
    }
    byte[] data = values.bytes().array();
    return onlyNulls.plus(
        switch (column.physical()) {
          case BOOLEAN, INT32, INT64 -> ofIntegers(column, data, values.count());
          case FLOAT, DOUBLE -> ofFloats(column.width(), data, values.count());
          case INT96, BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> ofBytes(column, data, values.count());
        });
  }

  ValueStats plus(ValueStats other) {
    return new ValueStats(
        count + other.count,
        nulls + other.nulls,
        nans + other.nans,
        Scalars.min(min, other.min),
        Scalars.max(max, other.max));
  }

  long heapBytes() {
    return (min instanceof Bytes low ? low.length() : 0L)
        + (max instanceof Bytes high ? high.length() : 0L);
  }

  private static ValueStats ofIntegers(WrittenColumn column, byte[] data, int count) {
    int width = column.width();
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int i = 0; i < count; i++) {
      long value =
          width == 8
              ? LittleEndian.getLong(data, i * 8)
              : width == 4 ? LittleEndian.getInt(data, i * 4) : data[i];
      min = Math.min(min, value);
      max = Math.max(max, value);
    }
    return column.type() instanceof DecimalType decimal
        ? new ValueStats(
            count,
            0,
            0,
            BigDecimal.valueOf(min, decimal.scale()),
            BigDecimal.valueOf(max, decimal.scale()))
        : new ValueStats(count, 0, 0, min, max);
  }

  private static ValueStats ofFloats(int width, byte[] data, int count) {
    double min = Double.POSITIVE_INFINITY;
    double max = Double.NEGATIVE_INFINITY;
    int nans = 0;
    for (int i = 0; i < count; i++) {
      double value =
          width == 8
              ? Double.longBitsToDouble(LittleEndian.getLong(data, i * 8))
              : Float.intBitsToFloat(LittleEndian.getInt(data, i * 4));
      if (Double.isNaN(value)) {
        nans++;
      } else {
        // Unlike a comparison, these put -0.0 below 0.0.
        min = Math.min(min, value);
        max = Math.max(max, value);
      }
    }
    return nans == count
        ? new ValueStats(count, 0, nans, null, null)
        : new ValueStats(count, 0, nans, min, max);
  }

  private static ValueStats ofBytes(WrittenColumn column, byte[] data, int count) {
    boolean signed = column.type() instanceof DecimalType;
    int width = column.width();
    int minStart = 0;
    int minEnd = 0;
    int maxStart = 0;
    int maxEnd = 0;
    long minPrefix = 0;
    long maxPrefix = 0;
    for (int i = 0, end = 0; i < count; i++) {
      int start = width == 0 ? end + Integer.BYTES : end;
      end = start + (width == 0 ? LittleEndian.getInt(data, end) : width);
      long prefix = prefix(data, start, end, signed);
      if (i == 0
          || prefix < minPrefix
          || (prefix == minPrefix && compareTied(data, start, end, minStart, minEnd) < 0)) {
        minPrefix = prefix;
        minStart = start;
        minEnd = end;
      }
      if (i == 0
          || prefix > maxPrefix
          || (prefix == maxPrefix && compareTied(data, start, end, maxStart, maxEnd) > 0)) {
        maxPrefix = prefix;
        maxStart = start;
        maxEnd = end;
      }
    }
    return new ValueStats(
        count,
        0,
        0,
        scalar(column, data, minStart, minEnd),
        scalar(column, data, maxStart, maxEnd));
  }

  /** The first eight bytes as a number, for a quick comparison. Different values may tie. */
  private static long prefix(byte[] data, int start, int end, boolean signed) {
    long prefix = Long.reverseBytes(LittleEndian.getUpToLong(data, start, end - start));
    return signed ? prefix : prefix ^ Long.MIN_VALUE;
  }

  /** Compares values whose prefixes, and therefore signs, are equal. */
  private static int compareTied(byte[] data, int start, int end, int otherStart, int otherEnd) {
    return Math.min(end - start, otherEnd - otherStart) <= Long.BYTES
        ? (end - start) - (otherEnd - otherStart)
        : Arrays.compareUnsigned(data, start, end, data, otherStart, otherEnd);
  }

  private static Object scalar(WrittenColumn column, byte[] data, int start, int end) {
    byte[] bytes = Arrays.copyOfRange(data, start, end);
    return column.type() instanceof DecimalType decimal
        ? new BigDecimal(new BigInteger(bytes), decimal.scale())
        : Bytes.wrap(bytes);
  }
}
