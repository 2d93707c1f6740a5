package dev.thaw.flink.sql.internal.planner;

import dev.thaw.filter.Filter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ReadableConfig;

/**
 * Collects the filters that a statement's scans of each table need. Flink merges the scans of a
 * table that have accepted the same conditions, and tells none of them. So a scan may apply a
 * condition that it has not accepted only if all scans of its table have that condition.
 */
public final class StatementFilters {
  /** A source whose filter is collected. */
  public interface Scan {
    /** The same for all scans that Flink may merge. */
    String tableName();

    /** Passes every row that this scan's query needs. */
    Filter neededRows();
  }

  private static final PerStatement<Map<String, Set<Filter>>> BY_TABLE =
      new PerStatement<>(HashMap::new);

  private StatementFilters() {}

  /**
   * Call it as a filter is pushed down, since the optimizer may merge scans right away. Returns the
   * filters of the table's scans. That set is complete once the statement has been optimized.
   */
  public static synchronized Set<Filter> add(ReadableConfig session, String table, Filter filter) {
    Set<Filter> filters = BY_TABLE.of(session).computeIfAbsent(table, name -> new HashSet<>());
    filters.add(filter);
    return filters;
  }

  /** Adds the scans of a physical plan, for the sake of those that were offered no filter. */
  static Object addScans(Object node, ReadableConfig session) {
    if (RelNodes.sourceOf(node) instanceof Scan scan) {
      add(session, scan.tableName(), scan.neededRows());
    }
    RelNodes.list(node, "getInputs").forEach(input -> addScans(input, session));
    return node;
  }
}
