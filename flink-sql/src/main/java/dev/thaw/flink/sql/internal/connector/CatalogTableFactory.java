package dev.thaw.flink.sql.internal.connector;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.flink.sql.internal.definition.CatalogTables;
import dev.thaw.flink.sql.internal.option.TableOptions;
import dev.thaw.internal.store.TableHandle;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.FactoryUtil;

/** Reads and writes the tables of a Thaw catalog. */
public final class CatalogTableFactory extends TableFactory {
  private final Catalog catalog;

  public CatalogTableFactory(Catalog catalog) {
    this.catalog = catalog;
  }

  // When Flink makes a source anew, to merge two scans or to restore a plan, it goes by the name
  // alone. So it also comes here for temporary tables, whatever their connector.
  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    return context.isTemporary()
        ? FactoryUtil.createDynamicTableSource(
            null,
            context.getObjectIdentifier(),
            context.getCatalogTable(),
            context.getEnrichmentOptions(),
            context.getConfiguration(),
            context.getClassLoader(),
            true)
        : super.createDynamicTableSource(context);
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    return context.isTemporary()
        ? FactoryUtil.createDynamicTableSink(
            null,
            context.getObjectIdentifier(),
            context.getCatalogTable(),
            context.getEnrichmentOptions(),
            context.getConfiguration(),
            context.getClassLoader(),
            true)
        : super.createDynamicTableSink(context);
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
          hints.keySet().forEach(key -> TableOptions.checkHint(key, writes));
          return Target.of(catalog.loader(name), table.metadata().schema(), stored, hints, null);
        });
  }
}
