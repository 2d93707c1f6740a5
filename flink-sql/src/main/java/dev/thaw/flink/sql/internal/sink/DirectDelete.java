package dev.thaw.flink.sql.internal.sink;

import dev.thaw.filter.Filter;
import dev.thaw.flink.sink.internal.setup.StatementSink;
import dev.thaw.flink.sql.internal.filter.FilterConverter;
import dev.thaw.flink.sql.internal.planner.ChangedTable;
import dev.thaw.flink.sql.internal.table.Target;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.operation.edit.Statement;
import dev.thaw.internal.operation.edit.StatementKind;
import java.util.List;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.jspecify.annotations.Nullable;

/**
 * A DELETE or TRUNCATE that needs no job. It removes the rows that match when it commits, so it
 * never conflicts.
 */
record DirectDelete(Target target, Filter filter) {
  private static final long MAX_BYTES_READ = 64 << 20;

  /**
   * Returns null unless Thaw can evaluate the whole condition, and must read little data to do so.
   */
  static @Nullable DirectDelete of(Target unhinted, List<ResolvedExpression> conditions) {
    ChangedTable changed = ChangedTable.take();
    if (changed == null
        || !changed.target().name().equals(unhinted.name())
        || unhinted.missing() != null) {
      return null;
    }
    Target target = changed.target().toChange();
    FilterConverter converter = new FilterConverter(target.schema(), changed.columns(), false);
    List<Filter> filters =
        conditions.stream()
            .flatMap(condition -> converter.convertExactly(condition).stream())
            .toList();
    if (filters.size() < conditions.size()) {
      return null;
    }
    DirectDelete delete = new DirectDelete(target, new Filter.And(filters));
    long bytes =
        Statement.bytesToDelete(
            TableAccess.handle(target.loader().load()), target.destination(), delete.condition());
    return bytes <= MAX_BYTES_READ ? delete : null;
  }

  void run() {
    target.explained(
        () -> {
          target.createIfMissing();
          new StatementSink(target.loader(), target.writeOptions(), StatementKind.DELETE, List.of())
              .remove(condition());
          return this;
        });
  }

  private Condition condition() {
    return Condition.bind(filter, target.schema());
  }
}
