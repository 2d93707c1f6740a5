package dev.thaw.internal.data.value;

import dev.thaw.schema.Type;
import java.time.Instant;

/** The units in which dates, times and timestamps are stored. */
public final class TimeUnits {
  public static final long SECONDS_PER_DAY = 86_400;
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private TimeUnits() {}

  /** The stored units per second of a time or timestamp. */
  public static long unitsPerSecond(Type type) {
    return type.kind() == Type.Kind.TIMESTAMP_NS || type.kind() == Type.Kind.TIMESTAMPTZ_NS
        ? NANOS_PER_SECOND
        : 1_000_000;
  }

  public static Instant toInstant(Type type, long units) {
    long perSecond = unitsPerSecond(type);
    return Instant.ofEpochSecond(
        Math.floorDiv(units, perSecond),
        Math.floorMod(units, perSecond) * (NANOS_PER_SECOND / perSecond));
  }

  /** Throws {@link ArithmeticException} if the type cannot hold the instant exactly. */
  public static long toUnits(Type type, long epochSecond, int nanos) {
    long perSecond = unitsPerSecond(type);
    long nanosPerUnit = NANOS_PER_SECOND / perSecond;
    if (nanos % nanosPerUnit != 0) {
      throw new ArithmeticException("finer than a microsecond");
    }
    // Borrowing a second avoids an intermediate overflow for the earliest values.
    long borrowed = epochSecond < 0 ? 1 : 0;
    return Math.addExact(
        Math.multiplyExact(epochSecond + borrowed, perSecond),
        nanos / nanosPerUnit - borrowed * perSecond);
  }
}
