package dev.thaw.flink.sql.internal.planner;

import org.apache.flink.table.connector.RowLevelModificationScanContext;
import org.jspecify.annotations.Nullable;

/**
 * Flink gives the hints of a DELETE only to its scan, and gives the scan's context to the sink only
 * if the DELETE runs as a job. One that needs no job has a single scan, which is planned on the
 * same thread right before the sink is asked. A sink that finds none here lets it run as a job.
 */
public final class LatestScan {
  private static final ThreadLocal<@Nullable RowLevelModificationScanContext> LATEST =
      new ThreadLocal<>();

  private LatestScan() {}

  public static void set(RowLevelModificationScanContext scan) {
    LATEST.set(scan);
  }

  public static @Nullable RowLevelModificationScanContext take() {
    RowLevelModificationScanContext scan = LATEST.get();
    LATEST.remove();
    return scan;
  }
}
