package dev.thaw.cli.internal.command;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.error.AlreadyExistsException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.metastore.ConditionalDrop;
import dev.thaw.internal.snapshot.store.MetadataStore;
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
  private @Nullable String firstVersion;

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
    Table table = catalog.createTable(name, schema, spec, properties);
    firstVersion = identify(TableAccess.handle(table).version());
    return table;
  }

  /** A table that is created again in a folder has the same metadata file, but another UUID. */
  private static String identify(MetadataStore.Version version) {
    return version.metadata().uuid() + " " + version.file();
  }

  /** Drops what was created, unless someone has changed or replaced it since. */
  void undo() {
    if (firstVersion != null) {
      ((ConditionalDrop) catalog)
          .dropIf(name.database(), name.table(), last -> identify(last).equals(firstVersion));
    }
    if (createdDatabase && catalog.listTables(name.database()).isEmpty()) {
      catalog.dropDatabase(name.database());
    }
  }
}
