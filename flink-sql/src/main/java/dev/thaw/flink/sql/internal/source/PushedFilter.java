package dev.thaw.flink.sql.internal.source;

import dev.thaw.filter.Filter;
import dev.thaw.flink.sql.internal.filter.FilterConverter;
import dev.thaw.flink.sql.internal.planner.StatementFilters;
import dev.thaw.schema.Schema;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown.Result;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.logical.RowType;

/**
 * The conditions that the planner has offered to one scan.
 *
 * <p>The conditions that a scan accepts decide which scans become one operator, and so what fits a
 * savepoint. In streaming mode they must therefore stay the same from release to release: no
 * comparison of floats, and no field inside a struct. Those are applied without being accepted.
 *
 * @param accepted a stored position may count the rows that pass this
 * @param whole all conditions that convert
 * @param ofAllScans the {@code whole} of each of the statement's scans that may share this one
 */
record PushedFilter(Filter accepted, Filter whole, Set<Filter> ofAllScans, Result answer) {
  static final PushedFilter NONE =
      new PushedFilter(Filter.all(), Filter.all(), Set.of(), Result.of(List.of(), List.of()));

  /** {@code columns} are those that may be filtered. */
  static PushedFilter of(
      List<ResolvedExpression> offered,
      String table,
      Schema schema,
      RowType columns,
      ReadableConfig session) {
    FilterConverter.Converted whole = new FilterConverter(schema, columns, false).pushDown(offered);
    if (session.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH) {
      return new PushedFilter(whole.filter(), whole.filter(), Set.of(), whole.answer());
    }
    FilterConverter.Converted basic = new FilterConverter(schema, columns, true).pushDown(offered);
    return new PushedFilter(
        basic.filter(),
        whole.filter(),
        StatementFilters.add(session, table, whole.filter()),
        basic.answer());
  }

  /** The filter to read with. It is known once the statement has been optimized. */
  Filter applied() {
    return ofAllScans.size() == 1 ? whole : accepted;
  }
}
