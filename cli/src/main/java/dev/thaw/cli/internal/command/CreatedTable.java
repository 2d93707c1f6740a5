package dev.thaw.cli.internal.command;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.error.AlreadyExistsException;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Schema;
import dev.thaw.table.Table;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A table that {@code thaw load} has created, perhaps with its database, and may have to undo. */
final class CreatedTable {
  private final Catalog catalog;
  private final TableName name;
  private boolean createdDatabase;
  private @Nullable Table table;

  CreatedTable(Catalog catalog, TableName name) {
    this.catalog = catalog;
    this.name = name;
  }

  Table create(Schema schema, PartitionSpec spec, Map<String, String> properties) {
    if (!catalog.databaseExists(name.database())) {
      try {
        catalog.createDatabase(name.database(), Map.of());
        createdDatabase = true;
      } catch (AlreadyExistsException e) {
        // Another load may have been first.
        if (!catalog.databaseExists(name.database())) {
          throw e;
        }
      }
    }
    table = catalog.createTable(name, schema, spec, properties);
    return table;
  }

  /** Drops what was created, unless someone has committed to it since. */
  void undo() {
    if (table != null && table.snapshots().isEmpty()) {
      catalog.dropTable(name);
    }
    if (createdDatabase && catalog.listTables(name.database()).isEmpty()) {
      catalog.dropDatabase(name.database());
    }
  }
}
