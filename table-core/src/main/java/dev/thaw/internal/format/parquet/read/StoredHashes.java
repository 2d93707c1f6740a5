package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.Decimals;
import dev.thaw.internal.data.value.TimeUnits;
import dev.thaw.internal.format.parquet.encoding.BloomFilter;
import dev.thaw.internal.format.parquet.encoding.Physical;
import dev.thaw.internal.format.parquet.encoding.XxHash64;
import dev.thaw.schema.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/**
 * Looks a scalar up in a bloom filter, which holds the hashes of values as they are stored. So this
 * undoes {@link ValueConversions}. A scalar that the column cannot hold is cut or rounded to one
 * that it can, which at worst is a false positive.
 */
interface StoredHashes {
  boolean mightContain(BloomFilter filter, Object scalar);

  /** Returns null unless all stored values that are read as one scalar can be listed. */
  static @Nullable StoredHashes find(StoredColumn column, Type type) {
    if (column.isRepeated() || ValueConversions.find(column, type) == null) {
      return null;
    }
    return switch (type.kind()) {
      case INT, LONG, DATE -> integers(column, 1);
      case TIME, TIMESTAMP, TIMESTAMPTZ, TIMESTAMP_NS, TIMESTAMPTZ_NS -> times(column, type);
      case FLOAT, DOUBLE -> floats(column);
      case DECIMAL -> decimals(column);
      case STRING, BINARY, UUID, FIXED -> (filter, scalar) -> has(filter, ((Bytes) scalar).array());
      case BOOLEAN, UNKNOWN, STRUCT, LIST, MAP, OPAQUE -> null;
    };
  }

  private static StoredHashes integers(StoredColumn column, long divisor) {
    return (filter, scalar) -> has(filter, column, (Long) scalar / divisor);
  }

  private static @Nullable StoredHashes times(StoredColumn column, Type type) {
    long stored = column.unitsPerSecond();
    long wanted = TimeUnits.unitsPerSecond(type);
    // Finer units are rounded when read, and INT96 can split one instant into days in many ways.
    if (column.physical() == Physical.INT96 || stored > wanted) {
      return null;
    } else if (column.physical() == Physical.INT32 && type.kind() != Type.Kind.TIME) {
      return integers(column, TimeUnits.SECONDS_PER_DAY * wanted);
    }
    return integers(column, stored == 0 ? 1 : wanted / stored);
  }

  /** The two zeros are equal, but differ in their bits. NaN equals nothing. */
  private static StoredHashes floats(StoredColumn column) {
    return (filter, scalar) -> {
      double value = (Double) scalar;
      return hasFloat(filter, column, value) || (value == 0 && hasFloat(filter, column, -value));
    };
  }

  private static @Nullable StoredHashes decimals(StoredColumn column) {
    // A writer may pad such a number to any length.
    if (column.physical() == Physical.BYTE_ARRAY) {
      return null;
    }
    return (filter, scalar) -> {
      BigInteger unscaled =
          ((BigDecimal) scalar).setScale(column.scale(), RoundingMode.DOWN).unscaledValue();
      if (column.physical() != Physical.FIXED_LEN_BYTE_ARRAY) {
        return has(filter, column, unscaled.longValue());
      }
      return unscaled.bitLength() / Byte.SIZE < column.width()
          && has(filter, Decimals.toFixed(unscaled, column.width()));
    };
  }

  private static boolean hasFloat(BloomFilter filter, StoredColumn column, double value) {
    return has(
        filter,
        column,
        column.physical() == Physical.FLOAT
            ? Float.floatToRawIntBits((float) value)
            : Double.doubleToRawLongBits(value));
  }

  private static boolean has(BloomFilter filter, StoredColumn column, long bits) {
    return filter.mightContain(
        column.width() == Integer.BYTES ? XxHash64.ofInt((int) bits) : XxHash64.ofLong(bits));
  }

  private static boolean has(BloomFilter filter, byte[] bytes) {
    return filter.mightContain(XxHash64.of(bytes, 0, bytes.length));
  }
}
