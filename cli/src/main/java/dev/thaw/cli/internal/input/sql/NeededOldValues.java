package dev.thaw.cli.internal.input.sql;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * The columns that an old row must hold for a query to retract the row's effect: those that the
 * query filters or aggregates, and those from which it computes its result's key.
 *
 * @param table the only table that the query reads, or null if it may need every column of any
 *     table
 */
record NeededOldValues(@Nullable ObjectIdentifier table, Set<String> columns) {
  static final NeededOldValues ALL = new NeededOldValues(null, Set.of());

  /**
   * @param fields the names of the result's fields, in order
   * @param needed the fields by which the result's consumer identifies a row
   */
  static NeededOldValues of(
      QueryShape query, List<String> fields, Set<String> needed, CatalogManager catalogs) {
    QueryShape.Names names = query.names();
    Optional<ContextResolvedTable> input =
        Optional.ofNullable(query.table()).flatMap(catalogs::getTable);
    if (names == null || input.isEmpty() || fields.size() != names.inFields().size()) {
      return ALL;
    }
    // A query that copies no column may be an aggregation without GROUP BY.
    boolean mayAggregate = query.columns().stream().allMatch(String::isEmpty);
    Set<String> used = new HashSet<>(names.inFilter());
    for (int i = 0; i < fields.size(); i++) {
      if (mayAggregate || needed.contains(fields.get(i))) {
        used.addAll(names.inFields().get(i));
      }
    }
    List<Column> columns = input.get().getResolvedSchema().getColumns();
    if (input.get().getResolvedTable() instanceof CatalogView view) {
      return of(
          QueryShape.of(view.getExpandedQuery()),
          columns.stream().map(Column::getName).toList(),
          used,
          catalogs);
    }
    return columns.stream()
            .allMatch(column -> column.isPhysical() || !used.contains(column.getName()))
        ? new NeededOldValues(query.table(), used)
        : ALL;
  }

  boolean includes(FileTable source, String column) {
    return table == null || (table.equals(source.name()) && columns.contains(column));
  }
}
