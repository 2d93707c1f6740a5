package dev.thaw.flink.sql.internal.definition;

import dev.thaw.flink.source.internal.setup.ReadOptions;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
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
public final class TimeTravelView {
  private TimeTravelView() {}

  /** {@code hinted} is the time to give in a hint, or null if {@code name} includes it. */
  public static CatalogView of(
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
    String query = "SELECT " + names + " FROM " + from + hint;
    CatalogView view = CatalogView.of(columns, "", query, query, Map.of());
    // Flink accepts a time only on the kind TABLE, but expands whatever is a CatalogView.
    return (CatalogView)
        Proxy.newProxyInstance(
            CatalogView.class.getClassLoader(),
            new Class<?>[] {CatalogView.class},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "getTableKind" -> CatalogBaseTable.TableKind.TABLE;
                  case "copy" -> proxy;
                  default -> method.invoke(view, arguments);
                });
  }
}
