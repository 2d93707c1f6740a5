package dev.thaw.flink.sql.internal.planner;

import dev.thaw.error.UnsupportedFeatureException;
import org.apache.flink.table.catalog.ObjectPath;

/**
 * Flink runs {@code REPLACE TABLE} as a drop, a create and an insert. The drop would delete the
 * rows and their history before the new definition is checked, and before the query reads them.
 */
public final class ReplaceTable {
  private ReplaceTable() {}

  /** Only the caller tells this drop from that of {@code DROP TABLE}. */
  public static void refuseItsDrop(ObjectPath path) {
    if (StackWalker.getInstance().walk(frames -> frames.anyMatch(ReplaceTable::plansAnInsert))) {
      throw new UnsupportedFeatureException(
              "REPLACE TABLE is not supported, since Flink would delete the table before it runs"
                  + " the query. Write to a new table, or use DROP TABLE first.")
          .inTable(path);
    }
  }

  private static boolean plansAnInsert(StackWalker.StackFrame frame) {
    return frame.getClassName().startsWith("org.apache.flink.table.")
        && frame.getMethodName().equals("getModifyOperation");
  }
}
