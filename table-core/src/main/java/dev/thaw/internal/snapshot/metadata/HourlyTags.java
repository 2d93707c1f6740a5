package dev.thaw.internal.snapshot.metadata;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Tags such as {@code thaw-hour-2025-01-15T11Z}, each on the snapshot that was current at that full
 * hour. They stand in for the part of the snapshot log that expiry has cut off.
 */
public final class HourlyTags {
  public static final long HOUR_MILLIS = Duration.ofHours(1).toMillis();

  private static final String PREFIX = "thaw-hour-";
  private static final DateTimeFormatter HOUR =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH'Z'", Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT)
          .withZone(ZoneOffset.UTC);

  private HourlyTags() {}

  public static String nameOf(long hourMillis) {
    return PREFIX + HOUR.format(Instant.ofEpochMilli(hourMillis));
  }

  /** The full hour at or before a time. */
  public static long floor(long millis) {
    return millis - Math.floorMod(millis, HOUR_MILLIS);
  }

  /** The full hour at or after a time. */
  public static long ceiling(long millis) {
    return millis > floor(Long.MAX_VALUE) ? Long.MAX_VALUE : floor(millis + HOUR_MILLIS - 1);
  }

  /** The snapshot id of each tagged hour. */
  public static NavigableMap<Long, Long> in(Map<String, StoredRef> refs) {
    NavigableMap<Long, Long> byHour = new TreeMap<>();
    refs.forEach(
        (name, ref) -> {
          Long hour = ref.isBranch() ? null : hourOf(name);
          if (hour != null) {
            byHour.put(hour, ref.snapshotId());
          }
        });
    return byHour;
  }

  /** Null for any other name. */
  public static @Nullable Long hourOf(String name) {
    if (!name.startsWith(PREFIX)) {
      return null;
    }
    try {
      return HOUR.parse(name.substring(PREFIX.length()), Instant::from).toEpochMilli();
    } catch (DateTimeParseException e) {
      return null;
    }
  }

  /** A tag that every engine's expiry removes once its hour is {@code keepMillis} old. */
  public static StoredRef tag(long hourMillis, StoredSnapshot snapshot, long keepMillis) {
    // A ref's age counts from its snapshot's commit, which may be long before the hour.
    long lead = Math.max(1, hourMillis - snapshot.timestampMillis());
    return StoredRef.tag(snapshot.id(), lead + Math.min(keepMillis, Long.MAX_VALUE - lead));
  }
}
