package dev.thaw.internal.operation.compact.auto;

import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.snapshot.metadata.TableProperties;

/**
 * The table properties that say how a sink compacts.
 *
 * @param filesPerTier how many files of about one size are merged into one of the next
 * @param settleMillis after this long, equality deletes are converted and a partition without new
 *     files is merged
 * @param maxWorkers how many of the sink's subtasks take part. Each makes commits of its own.
 */
record CompactionSettings(boolean enabled, int filesPerTier, long settleMillis, int maxWorkers) {

  private static final int MOST = 1 << 20;

  static CompactionSettings of(TableProperties properties) {
    return new CompactionSettings(
        properties.get(TableProperty.AUTO_COMPACTION),
        (int) Math.min(MOST, properties.get(TableProperty.FILES_PER_TIER)),
        properties.get(TableProperty.SETTLE_TIME),
        (int) Math.min(MOST, properties.get(TableProperty.COMPACTION_WORKERS)));
  }
}
