package dev.thaw.internal.data.value;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.partition.Transform;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;

/** Applies partition transforms to {@link Scalars}. */
public final class Transforms {
  private Transforms() {}

  public static @Nullable Object apply(Transform transform, Type type, @Nullable Object scalar) {
    if (scalar == null) {
      return null;
    }
    return switch (transform.kind()) {
      case IDENTITY -> scalar;
      case BUCKET -> (long) ((hash(type, scalar) & Integer.MAX_VALUE) % transform.parameter());
      case TRUNCATE -> truncate(type, scalar, transform.parameter());
      case YEAR -> date(type, scalar).getYear() - 1970L;
      case MONTH -> {
        LocalDate date = date(type, scalar);
        yield (date.getYear() - 1970L) * 12 + date.getMonthValue() - 1;
      }
      case DAY -> day(type, scalar);
      case HOUR -> Math.floorDiv((Long) scalar, TimeUnits.unitsPerSecond(type) * 3600);
      case VOID -> null;
      case UNKNOWN ->
          throw new UnsupportedFeatureException(
              "The partition transform "
                  + transform
                  + " is not supported. Change the table's partitioning to write to it.");
    };
  }

  private static long day(Type type, Object scalar) {
    long value = (Long) scalar;
    return type.kind() == Type.Kind.DATE
        ? value
        : Math.floorDiv(value, TimeUnits.unitsPerSecond(type) * TimeUnits.SECONDS_PER_DAY);
  }

  private static LocalDate date(Type type, Object scalar) {
    return LocalDate.ofEpochDay(day(type, scalar));
  }

  private static int hash(Type type, Object scalar) {
    if (scalar instanceof Long value) {
      // Integers are hashed as longs, and nanoseconds as microseconds.
      long hashed = Math.floorDiv(value, TimeUnits.unitsPerSecond(type) / 1_000_000);
      return MurmurHash3.hash32x86(Scalars.toBinary(Types.LONG, hashed).array());
    }
    return MurmurHash3.hash32x86(Scalars.toBinary(type, scalar).array());
  }

  private static Object truncate(Type type, Object scalar, int width) {
    if (scalar instanceof Long value) {
      // The lowest values wrap around, as they do in Iceberg.
      long truncated = value - Math.floorMod(value, width);
      return type.kind() == Type.Kind.INT ? (long) (int) truncated : truncated;
    } else if (scalar instanceof BigDecimal value) {
      BigInteger unscaled = value.unscaledValue();
      return new BigDecimal(
          unscaled.subtract(unscaled.mod(BigInteger.valueOf(width))), value.scale());
    }
    return type.kind() == Type.Kind.STRING
        ? ((Bytes) scalar).textPrefix(width)
        : ((Bytes) scalar).prefix(width);
  }
}
