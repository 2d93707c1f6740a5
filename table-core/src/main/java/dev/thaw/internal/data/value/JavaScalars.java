package dev.thaw.internal.data.value;

import dev.thaw.error.InvalidInputException;
import dev.thaw.schema.DecimalType;
import dev.thaw.schema.Field;
import dev.thaw.schema.FixedType;
import dev.thaw.schema.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Converts between {@link Scalars} and the Java values of the public API. */
public final class JavaScalars {
  private JavaScalars() {}

  public static Object toJava(Type type, Object scalar) {
    return switch (type.kind()) {
      case BOOLEAN -> (Long) scalar != 0;
      case INT -> ((Long) scalar).intValue();
      case FLOAT -> ((Double) scalar).floatValue();
      case DATE -> LocalDate.ofEpochDay((Long) scalar);
      case TIME -> LocalTime.ofNanoOfDay((Long) scalar * 1000);
      case TIMESTAMP, TIMESTAMP_NS ->
          LocalDateTime.ofInstant(TimeUnits.toInstant(type, (Long) scalar), ZoneOffset.UTC);
      case TIMESTAMPTZ, TIMESTAMPTZ_NS -> TimeUnits.toInstant(type, (Long) scalar);
      case STRING -> ((Bytes) scalar).text();
      case UUID -> {
        ByteBuffer bytes = ByteBuffer.wrap(((Bytes) scalar).array());
        yield new UUID(bytes.getLong(0), bytes.getLong(8));
      }
      case FIXED, BINARY -> ByteBuffer.wrap(((Bytes) scalar).array());
      default -> scalar;
    };
  }

  /** Converts a value exactly, or fails and names the column. */
  public static Object fromJava(Field field, Object value) {
    Object scalar = tryConvert(field.type(), value);
    if (scalar == null) {
      throw mismatch(field, value);
    }
    return scalar;
  }

  /** Whether {@link #fromJava} takes the value for this type. */
  public static boolean fits(Type type, Object value) {
    return tryConvert(type, value) != null;
  }

  private static @Nullable Object tryConvert(Type type, Object value) {
    try {
      return convert(type, value);
    } catch (ArithmeticException e) {
      return null;
    }
  }

  static InvalidInputException mismatch(Field field, Object value) {
    return new InvalidInputException(
        "Column '%s' has type %s and cannot hold the %s %s. Convert the value first."
            .formatted(field.name(), field.type(), value.getClass().getSimpleName(), value));
  }

  private static @Nullable Object convert(Type type, Object value) {
    boolean integral =
        value instanceof Long
            || value instanceof Integer
            || value instanceof Short
            || value instanceof Byte;
    return switch (type.kind()) {
      case BOOLEAN -> value instanceof Boolean flag ? (flag ? 1L : 0L) : null;
      case INT -> integral ? (long) Math.toIntExact(((Number) value).longValue()) : null;
      case LONG -> integral ? ((Number) value).longValue() : null;
      case FLOAT -> value instanceof Float number ? number.doubleValue() : null;
      case DOUBLE ->
          value instanceof Double || value instanceof Float ? ((Number) value).doubleValue() : null;
      case DECIMAL -> value instanceof BigDecimal number ? fit((DecimalType) type, number) : null;
      case DATE ->
          value instanceof LocalDate date ? (long) Math.toIntExact(date.toEpochDay()) : null;
      case TIME ->
          value instanceof LocalTime time
              ? units(type, Instant.ofEpochSecond(0, time.toNanoOfDay()))
              : null;
      case TIMESTAMP, TIMESTAMP_NS ->
          value instanceof LocalDateTime time ? units(type, time.toInstant(ZoneOffset.UTC)) : null;
      case TIMESTAMPTZ, TIMESTAMPTZ_NS -> {
        Object instant = value instanceof OffsetDateTime time ? time.toInstant() : value;
        yield instant instanceof Instant time ? units(type, time) : null;
      }
      case STRING -> value instanceof String text && isUnicode(text) ? Bytes.utf8(text) : null;
      case UUID ->
          value instanceof UUID id
              ? Bytes.wrap(
                  ByteBuffer.allocate(16)
                      .putLong(id.getMostSignificantBits())
                      .putLong(id.getLeastSignificantBits())
                      .array())
              : null;
      case FIXED -> {
        Bytes bytes = bytes(value);
        yield bytes != null && bytes.length() == ((FixedType) type).length() ? bytes : null;
      }
      case BINARY -> bytes(value);
      case UNKNOWN, STRUCT, LIST, MAP, OPAQUE -> null;
    };
  }

  /** An unpaired surrogate would be stored as '?', which could make different keys equal. */
  private static boolean isUnicode(String text) {
    for (int i = 0; i < text.length(); ) {
      int point = text.codePointAt(i);
      if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
        return false;
      }
      i += Character.charCount(point);
    }
    return true;
  }

  private static long units(Type type, Instant instant) {
    return TimeUnits.toUnits(type, instant.getEpochSecond(), instant.getNano());
  }

  private static @Nullable BigDecimal fit(DecimalType type, BigDecimal number) {
    BigDecimal scaled = number.setScale(type.scale(), RoundingMode.UNNECESSARY);
    return scaled.precision() <= type.precision() ? scaled : null;
  }

  private static @Nullable Bytes bytes(Object value) {
    if (value instanceof byte[] array) {
      return Bytes.wrap(array.clone());
    }
    return value instanceof ByteBuffer buffer ? Bytes.copyOf(buffer) : null;
  }
}
