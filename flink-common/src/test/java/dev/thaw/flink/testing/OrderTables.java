package dev.thaw.flink.testing;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableLoader;
import dev.thaw.catalog.TableName;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import java.nio.file.Path;
import java.util.Map;

/** Small tables of (id, region, amount) in a test's folder. */
public record OrderTables(Path folder) {
  public static final StructType COLUMNS = columns().build().struct();

  private static Schema.Builder columns() {
    return Schema.builder()
        .required("id", Types.LONG)
        .optional("region", Types.STRING)
        .optional("amount", Types.INT);
  }

  public Table keyed(String name, String partitioning) {
    return create(name, columns().primaryKey("id").build(), partitioning);
  }

  public Table keyless(String name, String partitioning) {
    return create(name, columns().build(), partitioning);
  }

  public Table create(String name, Schema schema, String partitioning) {
    Catalog catalog = catalog();
    if (!catalog.databaseExists("db")) {
      catalog.createDatabase("db", Map.of());
    }
    return catalog.createTable(
        new TableName("db", name), schema, PartitionSpec.parse(schema, partitioning), Map.of());
  }

  public Catalog catalog() {
    return Catalog.open(folder.resolve("warehouse"));
  }

  public TableLoader loader(Table table) {
    return catalog().loader(TableName.parse(table.name()));
  }

  /** A folder for checkpoints and savepoints. */
  public Path state() {
    return folder.resolve("state");
  }
}
