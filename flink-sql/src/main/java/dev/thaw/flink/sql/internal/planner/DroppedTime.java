package dev.thaw.flink.sql.internal.planner;

import static dev.thaw.flink.sql.internal.planner.Reflection.call;

import dev.thaw.error.UnsupportedFeatureException;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.table.catalog.ContextResolvedTable;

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

  /**
   * Checks a logical plan whose subqueries have become joins, and shows each table to {@code seen}.
   */
  static void check(Object root, Consumer<ContextResolvedTable> seen) {
    // This rule removes the clause. Without it, the clause may be gone before the check.
    Reflection.type(
        root.getClass().getClassLoader(),
        Planner.PACKAGE + "plan.nodes.logical.FlinkLogicalSnapshotConverter");
    visit(root, false, seen);
  }

  private static void visit(Object node, boolean belowATime, Consumer<ContextResolvedTable> seen) {
    // The time of a temporal join is a column.
    boolean timed =
        belowATime
            || (RelNodes.is(node, "rel.core.Snapshot")
                && RelNodes.is(call(node, "getPeriod"), "rex.RexLiteral"));
    RelNodes.list(node, "getInputs").forEach(input -> visit(input, timed, seen));
    Object table = call(node, "getTable");
    if (Reflection.is(table, TABLES + "IntermediateRelTable")) {
      visit(call(table, "relNode"), timed, seen);
    } else if (Reflection.is(table, TABLES + "TableSourceTable")) {
      var declared = (ContextResolvedTable) call(table, "contextResolvedTable");
      seen.accept(declared);
      if (call(table, "tableSource") instanceof Scan scan) {
        DroppedHint.checkScan(node, declared.getIdentifier().asSummaryString());
        if (timed && scan.tableWithoutTime().isPresent()) {
          throw new UnsupportedFeatureException(
                  "Flink drops the time of FOR SYSTEM_TIME AS OF where an alias follows it, and on"
                      + " a temporary table or view, and would read the current rows. Put the alias"
                      + " after a subquery, as in (SELECT * FROM t FOR SYSTEM_TIME AS OF TIMESTAMP"
                      + " '...') AS a, or give the time as the option 'as-of-timestamp'.")
              .inTable(scan.tableWithoutTime().get());
        }
      }
    }
  }
}
