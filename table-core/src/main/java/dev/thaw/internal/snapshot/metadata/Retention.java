package dev.thaw.internal.snapshot.metadata;

import dev.thaw.internal.base.option.TableProperty;

/** What a table's properties say about how long its history and files stay. */
public record Retention(TableProperties properties) {
  public static final String MAX_COUNT = TableProperty.MAX_SNAPSHOTS.key();
  public static final String MIN_AGE = TableProperty.MIN_SNAPSHOT_AGE.key();
  public static final String HOURLY_TAGS = TableProperty.HOURLY_TAGS.key();
  public static final String ORPHAN_MIN_AGE = TableProperty.ORPHAN_MIN_AGE.key();
  public static final String EXCLUSIVE_LOCATION = TableProperty.EXCLUSIVE_LOCATION.key();

  public boolean mayDeleteFiles() {
    return properties.get(TableProperty.GC_ENABLED);
  }

  public boolean isAutomatic() {
    return properties.get(TableProperty.AUTO_EXPIRY);
  }

  public boolean tagsHours() {
    return properties.get(TableProperty.HOURLY_TAGS);
  }

  public boolean deletesOldMetadata() {
    return properties.get(TableProperty.DELETE_OLD_METADATA);
  }

  public long maxAgeMillis() {
    return properties.get(TableProperty.MAX_SNAPSHOT_AGE);
  }

  public long minAgeMillis() {
    return properties.get(TableProperty.MIN_SNAPSHOT_AGE);
  }

  public long maxCount() {
    return properties.get(TableProperty.MAX_SNAPSHOTS);
  }

  public long minCount() {
    return properties.get(TableProperty.MIN_SNAPSHOTS);
  }

  public long maxRefAgeMillis() {
    return properties.get(TableProperty.MAX_REF_AGE);
  }

  public long orphanMinAgeMillis() {
    return properties.get(TableProperty.ORPHAN_MIN_AGE);
  }

  public boolean hasExclusiveLocation() {
    return properties.get(TableProperty.EXCLUSIVE_LOCATION);
  }
}
