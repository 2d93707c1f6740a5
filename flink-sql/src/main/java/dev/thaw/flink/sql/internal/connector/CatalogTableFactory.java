package dev.thaw.flink.sql.internal.connector;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.flink.sql.internal.definition.CatalogTables;
import dev.thaw.flink.sql.internal.option.TableOptions;
import dev.thaw.internal.store.TableHandle;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.table.catalog.ObjectIdentifier;

/** Reads and writes the tables of a Thaw catalog. */
public final class CatalogTableFactory extends TableFactory {
  private final Catalog catalog;

  public CatalogTableFactory(Catalog catalog) {
    this.catalog = catalog;
  }

  @Override
  protected Target find(Context context, boolean writes) {
    ObjectIdentifier identifier = context.getObjectIdentifier();
    TableName name = new TableName(identifier.getDatabaseName(), identifier.getObjectName());
    TableHandle table = catalog.loadTable(name).internal();
    Map<String, String> stored = CatalogTables.options(table.metadata());
    // Flink hands over the table's options with the hints already mixed in.
    Map<String, String> hints = new HashMap<>(context.getCatalogTable().getOptions());
    hints.entrySet().removeAll(stored.entrySet());
    return table.explained(
        () -> {
          hints.keySet().forEach(TableOptions::checkHint);
          return Target.of(catalog.loader(name), table.metadata().schema(), stored, hints, null);
        });
  }
}
