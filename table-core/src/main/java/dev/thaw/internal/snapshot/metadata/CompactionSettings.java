package dev.thaw.internal.snapshot.metadata;

/**
 * The table properties that say how a sink compacts.
 *
 * @param filesPerTier how many files of about one size are merged into one of the next
 * @param settleMillis after this long, equality deletes are converted and a partition without new
 *     files is tidied up
 * @param maxWorkers how many of the sink's subtasks take part. Each makes commits of its own.
 */
public record CompactionSettings(
    boolean enabled, int filesPerTier, long settleMillis, int maxWorkers) {
  public static final String ENABLED = "compaction.auto.enabled";
  public static final String FILES_PER_TIER = "compaction.auto.files-per-tier";
  public static final String SETTLE_MILLIS = "compaction.auto.settle-ms";
  public static final String MAX_WORKERS = "compaction.auto.max-workers";

  private static final int MOST = 1 << 20;

  public static CompactionSettings of(TableProperties properties) {
    return new CompactionSettings(
        properties.flag(ENABLED, false),
        (int) Math.min(MOST, properties.number(FILES_PER_TIER, 8, 2)),
        properties.number(SETTLE_MILLIS, 3_600_000, 0),
        (int) Math.min(MOST, properties.number(MAX_WORKERS, 8, 1)));
  }
}
