package dev.thaw.flink.sql.internal.planner;

import org.apache.flink.table.connector.RowLevelModificationScanContext;
import org.jspecify.annotations.Nullable;

/**
 * Hands the scan of a DELETE to its sink. Flink gives hints only to the scan, and passes the scan's
 * context on only if the DELETE runs as a job. A DELETE without a job has one scan, planned on the
 * same thread just before the sink is called. A sink that finds no scan here has the DELETE run as
 * a job.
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
