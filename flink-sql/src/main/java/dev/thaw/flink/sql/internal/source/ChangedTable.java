package dev.thaw.flink.sql.internal.source;

import dev.thaw.flink.sql.internal.planner.LatestScan;
import dev.thaw.flink.sql.internal.table.Target;
import org.apache.flink.table.connector.RowLevelModificationScanContext;
import org.jspecify.annotations.Nullable;

/**
 * Carries the hints of an UPDATE or DELETE from its scan to its sink. Flink gives them only to the
 * scan, so the sink would otherwise change the wrong branch.
 */
public record ChangedTable(ReadPlan plan) implements RowLevelModificationScanContext {
  static ChangedTable announce(ReadPlan plan) {
    ChangedTable table = new ChangedTable(plan);
    LatestScan.set(table);
    return table;
  }

  /** The one that this thread has just announced, if any. */
  public static @Nullable ChangedTable take() {
    return (ChangedTable) LatestScan.take();
  }

  /** Fails if the hints choose anything but the newest rows. */
  public Target target() {
    return plan.target().toChange();
  }
}
