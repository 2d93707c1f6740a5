package dev.thaw.flink.sql.internal.planner;

import static dev.thaw.flink.sql.internal.planner.Reflection.call;

import dev.thaw.filter.Filter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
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

  private record Statement(long start, Map<String, Set<Filter>> byTable) {}

  private static final Map<ReadableConfig, Statement> BY_SESSION = new WeakHashMap<>();

  private StatementFilters() {}

  /**
   * Call it as a filter is pushed down, since the optimizer may merge scans right away. Returns the
   * filters of the table's scans. That set is complete once the statement has been optimized.
   */
  public static synchronized Set<Filter> add(ReadableConfig session, String table, Filter filter) {
    long start = StatementScans.startOf(session);
    Statement statement = BY_SESSION.get(session);
    if (statement == null || statement.start() != start) {
      statement = new Statement(start, new HashMap<>());
      BY_SESSION.put(session, statement);
    }
    Set<Filter> filters = statement.byTable().computeIfAbsent(table, name -> new HashSet<>());
    filters.add(filter);
    return filters;
  }

  /** Adds the scans of a physical plan, for the sake of those that were offered no filter. */
  static Object addScans(Object node, ReadableConfig session) {
    Object table = call(node, "getTable");
    if (Reflection.is(table, Planner.PACKAGE + "plan.schema.TableSourceTable")
        && call(table, "tableSource") instanceof Scan scan) {
      add(session, scan.tableName(), scan.neededRows());
    }
    RelNodes.list(node, "getInputs").forEach(input -> addScans(input, session));
    return node;
  }
}
