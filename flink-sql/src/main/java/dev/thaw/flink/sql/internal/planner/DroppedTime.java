package dev.thaw.flink.sql.internal.planner;

import static dev.thaw.flink.sql.internal.planner.Members.call;

import dev.thaw.error.UnsupportedFeatureException;
import java.util.List;
import java.util.Optional;

/**
 * Flink's planner forgets the time of {@code FOR SYSTEM_TIME AS OF} where an alias follows it, and
 * on a temporary table or view, and would read the current rows. The logical plan still has the
 * clause, so this looks there for a constant time above a scan that was given none.
 */
public final class DroppedTime {

  /** A source that is checked. */
  public interface Scan {
    /** The name of the table, unless the source was given a time. */
    Optional<String> tableWithoutTime();
  }

  private static final String TABLES = Planner.PACKAGE + "plan.schema.";

  private DroppedTime() {}

  /** Takes and returns the root of a logical plan whose subqueries have become joins. */
  static Object check(Object root) {
    // This rule removes the clause. Without it, the clause may be gone before the check.
    Members.type(
        root.getClass().getClassLoader(),
        Planner.PACKAGE + "plan.nodes.logical.FlinkLogicalSnapshotConverter");
    visit(root, false);
    return root;
  }

  private static void visit(Object node, boolean belowATime) {
    // The time of a temporal join is a column.
    boolean timed =
        belowATime
            || (RelNodes.is(node, "rel.core.Snapshot")
                && RelNodes.is(call(node, "getPeriod"), "rex.RexLiteral"));
    List<?> inputs = (List<?>) call(node, "getInputs");
    inputs.forEach(input -> visit(input, timed));
    if (!timed || !inputs.isEmpty()) {
      return;
    }
    Object table = call(node, "getTable");
    if (Members.is(table, TABLES + "IntermediateRelTable")) {
      visit(call(table, "relNode"), true);
    } else if (Members.is(table, TABLES + "TableSourceTable")
        && call(table, "tableSource") instanceof Scan scan
        && scan.tableWithoutTime().isPresent()) {
      throw new UnsupportedFeatureException(
              "Flink drops the time of FOR SYSTEM_TIME AS OF where an alias follows it, and on a"
                  + " temporary table or view, and would read the current rows. Put the alias after"
                  + " a subquery, as in (SELECT * FROM t FOR SYSTEM_TIME AS OF TIMESTAMP '...') AS"
                  + " a, or give the time as the option 'as-of-timestamp'.")
          .inTable(scan.tableWithoutTime().get());
    }
  }
}
