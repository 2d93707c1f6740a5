package dev.thaw.internal.data.value;

import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.DecimalType;
import dev.thaw.schema.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Single primitive values in metadata: partition values, bounds and literals.
 *
 * <p>A scalar is held widened, so that it stays equal when its column's type is promoted: {@code
 * Long} for booleans (0 or 1), integers, dates, times and timestamps; {@code Double} for floats and
 * doubles; {@code BigDecimal}; and {@link Bytes} for strings, UUIDs and byte strings.
 */
public final class Scalars {
  private Scalars() {}

  /** Orders two scalars of one type. -0.0 comes before 0.0, and NaN last. */
  public static int compare(Object left, Object right) {
    if (left instanceof Long value) {
      return value.compareTo((Long) right);
    } else if (left instanceof Bytes value) {
      return value.compareTo((Bytes) right);
    } else if (left instanceof Double value) {
      return value.compareTo((Double) right);
    }
    return ((BigDecimal) left).compareTo((BigDecimal) right);
  }

  /** The lower of two scalars. Null stands for no value. */
  public static @Nullable Object min(@Nullable Object one, @Nullable Object other) {
    return one == null || (other != null && compare(other, one) < 0) ? other : one;
  }

  /** The higher of two scalars. Null stands for no value. */
  public static @Nullable Object max(@Nullable Object one, @Nullable Object other) {
    return one == null || (other != null && compare(other, one) > 0) ? other : one;
  }

  public static boolean isNaN(@Nullable Object scalar) {
    return scalar instanceof Double value && value.isNaN();
  }

  public static @Nullable Object get(Type type, Vector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    } else if (vector instanceof IntVector ints) {
      return type.kind() == Type.Kind.FLOAT
          ? (Object) (double) Float.intBitsToFloat(ints.get(row))
          : (Object) (long) ints.get(row);
    } else if (type instanceof DecimalType decimal) {
      return Decimals.get(vector, row, decimal.scale());
    } else if (vector instanceof LongVector longs) {
      return type.kind() == Type.Kind.DOUBLE
          ? (Object) Double.longBitsToDouble(longs.get(row))
          : (Object) longs.get(row);
    }
    return Bytes.wrap(((BytesVector) vector).copy(row));
  }

  public static void append(Vector vector, @Nullable Object scalar) {
    if (scalar == null) {
      vector.appendNull();
    } else if (vector instanceof IntVector ints) {
      ints.append(
          scalar instanceof Double value
              ? Float.floatToIntBits(value.floatValue())
              : ((Long) scalar).intValue());
    } else if (scalar instanceof BigDecimal value) {
      Decimals.append(vector, value);
    } else if (vector instanceof LongVector longs) {
      longs.append(scalar instanceof Double value ? Double.doubleToLongBits(value) : (Long) scalar);
    } else {
      ((BytesVector) vector).append(((Bytes) scalar).array());
    }
  }

  /** Iceberg's binary single-value form. */
  public static Bytes toBinary(Type type, Object scalar) {
    return switch (type.kind()) {
      case BOOLEAN -> Bytes.wrap(new byte[] {((Long) scalar).byteValue()});
      case INT, DATE -> Bytes.wrap(littleEndian(4).putInt(((Long) scalar).intValue()).array());
      case FLOAT -> Bytes.wrap(littleEndian(4).putFloat(((Double) scalar).floatValue()).array());
      case DOUBLE -> Bytes.wrap(littleEndian(8).putDouble((Double) scalar).array());
      case DECIMAL -> Bytes.wrap(((BigDecimal) scalar).unscaledValue().toByteArray());
      case STRING, UUID, FIXED, BINARY -> (Bytes) scalar;
      default -> Bytes.wrap(littleEndian(8).putLong((Long) scalar).array());
    };
  }

  /**
   * Reads Iceberg's binary single-value form, which may have been written before a type promotion.
   * Returns null if the bytes are not a value of this type.
   */
  public static @Nullable Object fromBinary(Type type, Bytes binary) {
    ByteBuffer buffer = ByteBuffer.wrap(binary.array()).order(ByteOrder.LITTLE_ENDIAN);
    int length = binary.length();
    return switch (type.kind()) {
      case BOOLEAN -> length == 1 ? (Object) (buffer.get() == 0 ? 0L : 1L) : null;
      case INT, DATE, LONG ->
          length == 4
              ? (Object) (long) buffer.getInt()
              : length == 8 ? (Object) buffer.getLong() : null;
      case TIME, TIMESTAMP, TIMESTAMPTZ, TIMESTAMP_NS, TIMESTAMPTZ_NS ->
          length == 8 ? (Object) buffer.getLong() : null;
      case FLOAT, DOUBLE ->
          length == 4
              ? (Object) (double) buffer.getFloat()
              : length == 8 ? (Object) buffer.getDouble() : null;
      case DECIMAL ->
          length == 0
              ? null
              : new BigDecimal(new BigInteger(binary.array()), ((DecimalType) type).scale());
      case STRING, UUID, FIXED, BINARY -> binary;
      case UNKNOWN, STRUCT, LIST, MAP, OPAQUE -> null;
    };
  }

  private static ByteBuffer littleEndian(int length) {
    return ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
  }
}
