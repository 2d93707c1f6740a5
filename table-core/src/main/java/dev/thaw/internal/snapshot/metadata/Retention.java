package dev.thaw.internal.snapshot.metadata;

import java.time.Duration;
import java.util.Map;

/** What a table's properties say about how long its history and files stay. */
public record Retention(TableProperties properties) {
  public static final String GC_ENABLED = "gc.enabled";
  public static final String MAX_AGE = "history.expire.max-snapshot-age-ms";
  public static final String AUTOMATIC = "history.expire.auto.enabled";
  public static final String MAX_COUNT = "history.expire.auto.max-snapshots";
  public static final String MIN_AGE = "history.expire.auto.min-snapshot-age-ms";
  public static final String HOURLY_TAGS = "history.expire.auto.hourly-tags";
  public static final String DELETE_OLD_METADATA = "write.metadata.delete-after-commit.enabled";
  public static final String ORPHAN_MIN_AGE = "gc.orphan-files.min-age-ms";
  public static final String EXCLUSIVE_LOCATION = "gc.orphan-files.exclusive-location";

  private static final long DEFAULT_MAX_COUNT = 500;
  private static final long DEFAULT_MIN_AGE = Duration.ofHours(1).toMillis();

  static final Map<String, String> NEW_TABLE_DEFAULTS =
      Map.ofEntries(
          Map.entry(AUTOMATIC, "true"),
          Map.entry(MAX_AGE, Long.toString(Duration.ofDays(7).toMillis())),
          Map.entry(MAX_COUNT, Long.toString(DEFAULT_MAX_COUNT)),
          Map.entry(MIN_AGE, Long.toString(DEFAULT_MIN_AGE)),
          Map.entry(HOURLY_TAGS, "true"),
          Map.entry(DELETE_OLD_METADATA, "true"),
          Map.entry("write.metadata.previous-versions-max", "5"));

  /** Reads every setting, so that a bad one is refused before it is stored. */
  void check() {
    mayDeleteFiles();
    isAutomatic();
    tagsHours();
    deletesOldMetadata();
    maxAgeMillis();
    minAgeMillis();
    maxCount();
    minCount();
    maxRefAgeMillis();
    orphanMinAgeMillis();
    hasExclusiveLocation();
  }

  public boolean mayDeleteFiles() {
    return properties.flag(GC_ENABLED, true);
  }

  public boolean isAutomatic() {
    return properties.flag(AUTOMATIC, false);
  }

  public boolean tagsHours() {
    return properties.flag(HOURLY_TAGS, true);
  }

  public boolean deletesOldMetadata() {
    return properties.flag(DELETE_OLD_METADATA, false);
  }

  /** Unset, it is Iceberg's five days. */
  public long maxAgeMillis() {
    return properties.number(MAX_AGE, Duration.ofDays(5).toMillis(), 0);
  }

  public long minAgeMillis() {
    return properties.number(MIN_AGE, DEFAULT_MIN_AGE, 0);
  }

  public long maxCount() {
    return properties.number(MAX_COUNT, DEFAULT_MAX_COUNT, 1);
  }

  public long minCount() {
    return properties.number("history.expire.min-snapshots-to-keep", 1, 1);
  }

  public long maxRefAgeMillis() {
    return properties.number("history.expire.max-ref-age-ms", Long.MAX_VALUE, 1);
  }

  public long orphanMinAgeMillis() {
    return properties.number(ORPHAN_MIN_AGE, Duration.ofDays(1).toMillis(), 0);
  }

  /** Whether the user has said that no other table writes into the table's location. */
  public boolean hasExclusiveLocation() {
    return properties.flag(EXCLUSIVE_LOCATION, false);
  }
}
