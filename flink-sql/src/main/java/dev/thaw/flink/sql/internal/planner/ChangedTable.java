package dev.thaw.flink.sql.internal.planner;

import dev.thaw.flink.sql.internal.table.Target;
import org.apache.flink.table.connector.RowLevelModificationScanContext;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Carries the hints of a DELETE from its scan to its sink, which would otherwise change the wrong
 * branch. Flink gives hints only to the scan, and passes the scan's context on only if the DELETE
 * runs as a job. A DELETE without a job has one scan, planned on the same thread just before the
 * sink is called. A sink that finds no scan here has the DELETE run as a job.
 */
public record ChangedTable(Target target, RowType columns)
    implements RowLevelModificationScanContext {
  private static final ThreadLocal<@Nullable ChangedTable> LATEST = new ThreadLocal<>();

  public ChangedTable announce() {
    LATEST.set(this);
    return this;
  }

  /** The one that this thread has just announced, if any. */
  public static @Nullable ChangedTable take() {
    ChangedTable table = LATEST.get();
    LATEST.remove();
    return table;
  }
}
