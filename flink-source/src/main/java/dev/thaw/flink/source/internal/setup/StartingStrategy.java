package dev.thaw.flink.source.internal.setup;

/** Where a stream without state begins. The names are those of Iceberg's connector. */
public enum StartingStrategy {
  /**
   * All rows of the current snapshot, or of the one that a start option names, and then the
   * changes.
   */
  TABLE_SCAN_THEN_INCREMENTAL,
  /** All rows of the oldest retained snapshot, and then the changes. */
  INCREMENTAL_FROM_EARLIEST_SNAPSHOT,
  /** The changes of the latest commit, and those after it. */
  INCREMENTAL_FROM_LATEST_SNAPSHOT,
  /** The changes after the latest commit. */
  INCREMENTAL_FROM_LATEST_SNAPSHOT_EXCLUSIVE,
  /**
   * The changes of the commit {@code start-snapshot-id} or {@code start-tag}, and those after it.
   */
  INCREMENTAL_FROM_SNAPSHOT_ID,
  /** The changes at or after {@code start-snapshot-timestamp}. */
  INCREMENTAL_FROM_SNAPSHOT_TIMESTAMP
}
