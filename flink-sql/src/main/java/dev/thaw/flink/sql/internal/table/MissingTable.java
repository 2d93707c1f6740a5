package dev.thaw.flink.sql.internal.table;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.error.AlreadyExistsException;
import dev.thaw.flink.common.internal.storage.FlinkStorage;
import dev.thaw.flink.sql.internal.definition.TableDefinition;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.option.CatalogOptions;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.merge.MergeRules;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A table to create once its statement has passed planning. */
public record MissingTable(
    CatalogOptions catalogOptions, TableName name, TableDefinition definition) {

  /** Returns null if another job has created the table first. */
  public @Nullable TableMetadata create() {
    // A refused property must not leave an empty database behind.
    WritePlan.checkProperties(new TableProperties(definition.properties()));
    MergeRules.check(definition.schema(), new TableProperties(definition.properties()));
    try (Catalog catalog = Catalog.open(catalogOptions.given(), new FlinkStorage())) {
      try {
        if (!catalog.databaseExists(name.database())) {
          catalog.createDatabase(name.database(), Map.of());
        }
      } catch (AlreadyExistsException e) {
        if (!catalog.databaseExists(name.database())) {
          throw e;
        }
      }
      try {
        return catalog.tableExists(name)
            ? null
            : TableAccess.handle(
                    catalog.createTable(
                        name, definition.schema(), definition.spec(), definition.properties()))
                .metadata();
      } catch (AlreadyExistsException e) {
        if (!catalog.tableExists(name)) {
          throw e;
        }
        return null;
      }
    }
  }
}
