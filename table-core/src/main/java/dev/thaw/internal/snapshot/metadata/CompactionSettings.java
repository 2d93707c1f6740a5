package dev.thaw.internal.snapshot.metadata;

import dev.thaw.internal.base.option.TableProperty;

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
  public static final String ENABLED = TableProperty.AUTO_COMPACTION.key();
  public static final String FILES_PER_TIER = TableProperty.FILES_PER_TIER.key();
  public static final String SETTLE_MILLIS = TableProperty.SETTLE_TIME.key();

  private static final int MOST = 1 << 20;

  public static CompactionSettings of(TableProperties properties) {
    return new CompactionSettings(
        properties.get(TableProperty.AUTO_COMPACTION),
        (int) Math.min(MOST, properties.get(TableProperty.FILES_PER_TIER)),
        properties.get(TableProperty.SETTLE_TIME),
        (int) Math.min(MOST, properties.get(TableProperty.COMPACTION_WORKERS)));
  }
}
