package dev.thaw.examples.pgbench;

import dev.thaw.catalog.Catalog;
import java.nio.file.Path;
import java.util.Map;

/**
 * Where a run keeps its table.
 *
 * @param sql makes it Flink's current catalog
 * @param catalog the same catalog, for this process
 * @param settings what Flink needs to reach the files
 */
record ExampleCatalog(String sql, Catalog catalog, Map<String, String> settings) {
  static ExampleCatalog inFolder(Path warehouse) {
    return new ExampleCatalog(
        "CREATE CATALOG lake WITH ('type' = 'thaw', 'warehouse' = '%s');\nUSE CATALOG lake;\n"
            .formatted(warehouse.toString().replace("'", "''")),
        Catalog.open(warehouse),
        Map.of());
  }
}
