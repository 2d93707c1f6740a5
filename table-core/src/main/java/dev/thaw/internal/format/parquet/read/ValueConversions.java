package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.data.value.Decimals;
import dev.thaw.internal.data.value.TimeUnits;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.parquet.encoding.LittleEndian;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.internal.format.parquet.encoding.Physical;
import dev.thaw.schema.DecimalType;
import dev.thaw.schema.FixedType;
import dev.thaw.schema.Type;
import java.util.UUID;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Which stored types can be read as which Iceberg types, and how. */
final class ValueConversions {
  static final long JULIAN_DAY_OF_EPOCH = 2_440_588;
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private ValueConversions() {}

  /** Returns null if the column cannot be read as this type. */
  static @Nullable ValueConversion find(StoredColumn column, Type type) {
    if (column.isDecimal() || type instanceof DecimalType) {
      return column.isDecimal() && type instanceof DecimalType decimal
          ? toDecimal(column, decimal)
          : null;
    }
    Physical stored = column.physical();
    return switch (type.kind()) {
      case BOOLEAN -> noneIf(stored == Physical.BOOLEAN);
      case INT, DATE ->
          stored != Physical.INT32
              ? null
              : column.isUnsigned() ? ValueConversions::checkUnsigned : ValueConversion.NONE;
      case LONG -> toLong(column);
      case FLOAT -> noneIf(stored == Physical.FLOAT);
      case DOUBLE ->
          stored == Physical.FLOAT
              ? mapping(bits -> Double.doubleToRawLongBits(Float.intBitsToFloat((int) bits)))
              : noneIf(stored == Physical.DOUBLE);
      case TIME -> rescaling(column, type);
      case TIMESTAMP, TIMESTAMPTZ, TIMESTAMP_NS, TIMESTAMPTZ_NS -> toTimestamp(column, type);
      case STRING, BINARY -> noneIf(stored.isBytes());
      case UUID -> toFixed(column, 16);
      case FIXED -> toFixed(column, ((FixedType) type).length());
      case DECIMAL, UNKNOWN, STRUCT, LIST, MAP, OPAQUE -> null;
    };
  }

  private static @Nullable ValueConversion noneIf(boolean matches) {
    return matches ? ValueConversion.NONE : null;
  }

  private static @Nullable ValueConversion toLong(StoredColumn column) {
    return switch (column.physical()) {
      case INT32 ->
          column.isUnsigned() ? mapping(value -> value & 0xFFFF_FFFFL) : mapping(value -> value);
      case INT64 -> column.isUnsigned() ? ValueConversions::checkUnsigned : ValueConversion.NONE;
      default -> null;
    };
  }

  private static void checkUnsigned(Vector stored, Vector target) {
    for (int i = 0; i < stored.size(); i++) {
      if (integerAt(stored, i) < 0) {
        throw new ArithmeticException("unsigned overflow");
      }
      target.appendFrom(stored, i);
    }
  }

  private static @Nullable ValueConversion toTimestamp(StoredColumn column, Type type) {
    long perSecond = TimeUnits.unitsPerSecond(type);
    if (column.physical() == Physical.INT96) {
      return (stored, target) -> fromInt96((BytesVector) stored, (LongVector) target, perSecond);
    } else if (column.physical() == Physical.INT32) {
      return column.isDate()
          ? mapping(days -> Math.multiplyExact(days, TimeUnits.SECONDS_PER_DAY * perSecond))
          : null;
    }
    return rescaling(column, type);
  }

  private static void fromInt96(BytesVector stored, LongVector target, long perSecond) {
    long perDay = TimeUnits.SECONDS_PER_DAY * perSecond;
    for (int i = 0; i < stored.size(); i++) {
      long nanosOfDay = LittleEndian.getLong(stored.data(), stored.start(i));
      long day =
          LittleEndian.getInt(stored.data(), stored.start(i) + Long.BYTES) - JULIAN_DAY_OF_EPOCH;
      long unitsOfDay = Math.floorDiv(nanosOfDay, NANOS_PER_SECOND / perSecond);
      // Borrowing a day avoids an intermediate overflow for the earliest values.
      long borrowed = day < 0 ? 1 : 0;
      target.append(
          Math.addExact(
              Math.multiplyExact(day + borrowed, perDay),
              Math.subtractExact(unitsOfDay, borrowed * perDay)));
    }
  }

  private static @Nullable ValueConversion rescaling(StoredColumn column, Type type) {
    long from = column.unitsPerSecond();
    long to = TimeUnits.unitsPerSecond(type);
    if (from == 0 || from == to) {
      return noneIf(column.physical() == Physical.INT64);
    } else if (column.physical() != Physical.INT32 && column.physical() != Physical.INT64) {
      return null;
    }
    long factor = Math.max(from, to) / Math.min(from, to);
    return from < to
        ? mapping(value -> Math.multiplyExact(value, factor))
        : mapping(value -> Math.floorDiv(value, factor));
  }

  private static @Nullable ValueConversion toFixed(StoredColumn column, int length) {
    if (column.physical() != Physical.BYTE_ARRAY) {
      boolean isBytes = column.physical().isBytes() || column.physical() == Physical.INT96;
      return noneIf(isBytes && column.width() == length);
    }
    return (stored, target) -> {
      for (int i = 0; i < stored.size(); i++) {
        if (((BytesVector) stored).length(i) != length) {
          throw new ArithmeticException("wrong length");
        }
        target.appendFrom(stored, i);
      }
    };
  }

  /** From values of 32 or 64 bits to values of 64. */
  private static ValueConversion mapping(LongUnaryOperator function) {
    return (stored, target) -> {
      LongVector longs = (LongVector) target;
      int at = longs.extend(stored.size());
      long[] values = longs.values();
      for (int i = 0; i < stored.size(); i++) {
        values[at + i] = function.applyAsLong(integerAt(stored, i));
      }
    };
  }

  private static long integerAt(Vector vector, int row) {
    return vector instanceof IntVector ints ? ints.get(row) : ((LongVector) vector).get(row);
  }

  private static @Nullable ValueConversion toDecimal(StoredColumn column, DecimalType type) {
    if (column.scale() != type.scale() || column.precision() > type.precision()) {
      return null;
    }
    boolean wide = type.precision() > Vector.MAX_LONG_DIGITS;
    return switch (column.physical()) {
      case INT32 -> wide ? ValueConversions::integersToWide : mapping(value -> value);
      case INT64 -> wide ? ValueConversions::integersToWide : ValueConversion.NONE;
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY ->
          wide && column.width() == Decimals.WIDE_BYTES
              ? ValueConversion.NONE
              : ValueConversions::bytesToDecimals;
      case BOOLEAN, INT96, FLOAT, DOUBLE -> null;
    };
  }

  private static void integersToWide(Vector stored, Vector target) {
    BytesVector wide = (BytesVector) target;
    for (int i = 0; i < stored.size(); i++) {
      long value = integerAt(stored, i);
      int at = wide.appendUnfilled(Decimals.WIDE_BYTES);
      LittleEndian.putLong(wide.data(), at, value >> 63);
      LittleEndian.putLong(wide.data(), at + Long.BYTES, Long.reverseBytes(value));
    }
  }

  private static void bytesToDecimals(Vector stored, Vector target) {
    BytesVector bytes = (BytesVector) stored;
    for (int i = 0; i < bytes.size(); i++) {
      MalformedException.check(bytes.length(i) > 0, "a decimal has no bytes");
      if (!Decimals.tryAppend(target, bytes.data(), bytes.start(i), bytes.end(i))) {
        throw new ArithmeticException("decimal overflow");
      }
    }
  }

  /** Converts stored values to the requested type. Every conversion preserves order. */
  interface ValueConversion {
    /** For values that need no conversion, so that a reader can decode directly into its target. */
    ValueConversion NONE =
        (stored, target) -> {
          for (int i = 0; i < stored.size(); i++) {
            target.appendFrom(stored, i);
          }
        };

    /** Appends all values, none null. Throws {@link ArithmeticException} if one does not fit. */
    void apply(Vector stored, Vector target);
  }
}
