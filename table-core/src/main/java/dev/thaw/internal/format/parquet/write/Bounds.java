package dev.thaw.internal.format.parquet.write;

import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.Decimals;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.parquet.format.Statistics;

/** Turns exact minimums and maximums into the bounds that a Parquet file carries. */
final class Bounds {
  private static final int MAX_BYTES = 64;

  private Bounds() {}

  /** Omits the bounds if there is a NaN, which readers that sort NaN last would otherwise skip. */
  static Statistics statistics(WrittenColumn column, ValueStats stats) {
    Statistics statistics = new Statistics().setNull_count(stats.nulls());
    if (column.type().isFloatingPoint()) {
      statistics.setNan_count(stats.nans());
    }
    if (stats.min() != null && stats.max() != null && stats.nans() == 0) {
      Object lower = lower(column, stats.min());
      Object upper = upper(column, stats.max());
      statistics
          .setMin_value(encode(column, lower))
          .setMax_value(encode(column, upper))
          .setIs_min_value_exact(lower.equals(stats.min()))
          .setIs_max_value_exact(upper.equals(stats.max()));
    }
    return statistics;
  }

  static Object lower(WrittenColumn column, Object min) {
    if (min instanceof Double value && value == 0) {
      return -0.0;
    } else if (min instanceof Bytes bytes && column.width() == 0 && bytes.length() > MAX_BYTES) {
      int length = MAX_BYTES;
      while (isText(column) && length > 0 && isContinuation(bytes.array()[length])) {
        length--;
      }
      return bytes.prefix(length);
    }
    return min;
  }

  static Object upper(WrittenColumn column, Object max) {
    if (max instanceof Double value && value == 0) {
      return 0.0;
    } else if (max instanceof Bytes bytes && column.width() == 0 && bytes.length() > MAX_BYTES) {
      for (int last = MAX_BYTES - 1; last >= 0; last--) {
        if (canEndAndGrowAt(bytes.array(), last, isText(column))) {
          byte[] bound = Arrays.copyOf(bytes.array(), last + 1);
          bound[last]++;
          return Bytes.wrap(bound);
        }
      }
    }
    return max;
  }

  /** Whether the byte can be incremented. In UTF-8 it must end a character and not be a maximum. */
  private static boolean canEndAndGrowAt(byte[] bytes, int at, boolean text) {
    int value = bytes[at] & 0xFF;
    return text ? !isContinuation(bytes[at + 1]) && value != 0x7F && value < 0xBF : value != 0xFF;
  }

  private static boolean isText(WrittenColumn column) {
    return column.type().kind() == Type.Kind.STRING;
  }

  private static boolean isContinuation(byte value) {
    return (value & 0xC0) == 0x80;
  }

  static byte[] encode(WrittenColumn column, Object scalar) {
    if (scalar instanceof BigDecimal decimal) {
      BigInteger unscaled = decimal.unscaledValue();
      return switch (column.physical()) {
        case INT32 -> Scalars.toBinary(Types.INT, unscaled.longValue()).array();
        case INT64 -> Scalars.toBinary(Types.LONG, unscaled.longValue()).array();
        default -> Decimals.toFixed(unscaled, column.width());
      };
    }
    return Scalars.toBinary(column.type(), scalar).array();
  }
}
