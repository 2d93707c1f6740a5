package dev.thaw.flink.sql.internal.table;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.error.AlreadyExistsException;
import dev.thaw.flink.common.internal.storage.FlinkStorage;
import dev.thaw.flink.sql.internal.definition.TableDefinition;
import dev.thaw.internal.base.option.Options;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.write.files.WritePlan;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** A table that a connector declaration creates, once its statement has passed planning. */
public record MissingTable(Options catalogOptions, TableName name, TableDefinition definition) {

  public void create() {
    // A refused property must not leave an empty database behind.
    WritePlan.checkProperties(new TableProperties(definition.properties()));
    try (Catalog catalog = Catalog.open(catalogOptions.given(), new FlinkStorage())) {
      unless(
          () -> catalog.databaseExists(name.database()),
          () -> catalog.createDatabase(name.database(), Map.of()));
      unless(
          () -> catalog.tableExists(name),
          () ->
              catalog.createTable(
                  name, definition.schema(), definition.spec(), definition.properties()));
    }
  }

  private static void unless(BooleanSupplier exists, Runnable create) {
    try {
      if (!exists.getAsBoolean()) {
        create.run();
      }
    } catch (AlreadyExistsException e) {
      // Another job may have been first.
      if (!exists.getAsBoolean()) {
        throw e;
      }
    }
  }
}
