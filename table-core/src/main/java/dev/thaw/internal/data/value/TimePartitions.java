package dev.thaw.internal.data.value;

import dev.thaw.partition.Transform;
import dev.thaw.schema.Type;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * The partitions of {@code year}, {@code month}, {@code day} and {@code hour}, and how Iceberg's
 * Java library departs from the specification for times before 1970.
 *
 * <p>Before version 0.11 it put such times one partition too high. Since then it puts one timestamp
 * per partition one too low: the last instant of the partition's first second, such as
 * 1969-12-31T00:00:00.999999.
 */
public final class TimePartitions {
  private TimePartitions() {}

  public static boolean isByTime(Transform transform) {
    return switch (transform.kind()) {
      case YEAR, MONTH, DAY, HOUR -> true;
      case IDENTITY, BUCKET, TRUNCATE, VOID, UNKNOWN -> false;
    };
  }

  /** The first instant of a partition. */
  public static Instant start(Transform transform, long partition) {
    OffsetDateTime epoch = Instant.EPOCH.atOffset(ZoneOffset.UTC);
    OffsetDateTime start =
        switch (transform.kind()) {
          case YEAR -> epoch.plusYears(partition);
          case MONTH -> epoch.plusMonths(partition);
          case DAY -> epoch.plusDays(partition);
          case HOUR -> epoch.plusHours(partition);
          default -> throw new IllegalArgumentException(transform + " does not divide time");
        };
    return start.toInstant();
  }

  /** Whether a file in this partition may hold rows that belong in another. */
  public static boolean mayHoldMisplacedRows(Transform transform, @Nullable Object partition) {
    return isByTime(transform) && partition instanceof Long value && value <= 0;
  }

  /** Whether rows that belong in this partition may lie in another. */
  public static boolean mayHaveRowsElsewhere(Transform transform, @Nullable Object partition) {
    return isByTime(transform) && partition instanceof Long value && value < 0;
  }

  /** The timestamp of the next partition that may lie in this one, or null if there is none. */
  public static @Nullable Long misplacedFromNext(Transform transform, Type type, long partition) {
    if (partition >= -1 || type.kind() == Type.Kind.DATE) {
      return null;
    }
    try {
      return TimeUnits.toUnits(type, start(transform, partition + 1).getEpochSecond() + 1, 0) - 1;
    } catch (ArithmeticException | DateTimeException e) {
      // The type cannot hold so early a time.
      return null;
    }
  }
}
