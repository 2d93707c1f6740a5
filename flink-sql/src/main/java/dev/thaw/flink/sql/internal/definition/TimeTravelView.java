package dev.thaw.flink.sql.internal.definition;

import dev.thaw.flink.source.internal.setup.ReadOptions;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ObjectPath;
import org.jspecify.annotations.Nullable;

/**
 * What {@code t FOR SYSTEM_TIME AS OF} stands for: a query that has the time in a name or a hint.
 * Flink's planner tells scans apart by those two alone, and would give one time's rows for all the
 * times at which a statement reads a table.
 */
public record TimeTravelView(Schema columns, String query) implements CatalogView {
  /** {@code hinted} is the time to give in a hint, or null if {@code name} includes it. */
  public static TimeTravelView of(
      String catalog, ObjectPath name, CatalogBaseTable table, @Nullable Long hinted) {
    String from = Tokens.quotedPath(List.of(catalog, name.getDatabaseName(), name.getObjectName()));
    String hint =
        hinted == null
            ? ""
            : " /*+ OPTIONS('" + ReadOptions.AS_OF_TIMESTAMP.key() + "'='" + hinted + "') */";
    Schema columns = table.getUnresolvedSchema();
    String names =
        columns.getColumns().stream()
            .map(column -> Tokens.quotedName(column.getName()))
            .collect(Collectors.joining(", "));
    return new TimeTravelView(columns, "SELECT " + names + " FROM " + from + hint);
  }

  /** Flink accepts a time only on the kind TABLE, but expands whatever is a CatalogView. */
  @Override
  public TableKind getTableKind() {
    return TableKind.TABLE;
  }

  @Override
  public String getOriginalQuery() {
    return query;
  }

  @Override
  public String getExpandedQuery() {
    return query;
  }

  @Override
  public Schema getUnresolvedSchema() {
    return columns;
  }

  @Override
  public Map<String, String> getOptions() {
    return Map.of();
  }

  @Override
  public String getComment() {
    return "";
  }

  @Override
  public CatalogBaseTable copy() {
    return this;
  }

  @Override
  public Optional<String> getDescription() {
    return Optional.empty();
  }

  @Override
  public Optional<String> getDetailedDescription() {
    return Optional.empty();
  }
}
