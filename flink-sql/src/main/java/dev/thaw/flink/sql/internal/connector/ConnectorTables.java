package dev.thaw.flink.sql.internal.connector;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableLoader;
import dev.thaw.catalog.TableName;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.storage.FlinkStorage;
import dev.thaw.flink.source.internal.setup.ReadSettings;
import dev.thaw.flink.sql.internal.definition.TableDefinition;
import dev.thaw.flink.sql.internal.option.ConnectorOptions;
import dev.thaw.flink.sql.internal.option.TableOptions;
import dev.thaw.flink.sql.internal.planner.MergingInput;
import dev.thaw.flink.sql.internal.table.MissingTable;
import dev.thaw.flink.sql.internal.table.Target;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.option.CatalogOptions;
import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.option.OptionReader;
import dev.thaw.internal.metastore.type.CatalogType;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.io.StorageProvider;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.factories.DynamicTableFactory;

/**
 * Finds the table that a declaration with {@code 'connector'='thaw'} points to.
 *
 * @param options all but those that say where the table is
 */
public record ConnectorTables(Map<String, String> all, Map<String, String> options) {

  public static Target find(DynamicTableFactory.Context context, boolean writes) {
    Map<String, String> all = context.getCatalogTable().getOptions();
    try {
      ConnectorTables tables = new ConnectorTables(all, TableOptions.ofConnector(all));
      String location = all.get(ConnectorOptions.LOCATION);
      Target target =
          location == null
              ? tables.inCatalog(context, writes)
              : tables.existing(tables.atLocation(location));
      if (writes) {
        Map<String, String> declared = TableOptions.mergeProperties(tables.options);
        target.requireMerging(declared);
        MergingInput.checkCompiledPlan(
            target.mergeRules(), declared.equals(target.mergeProperties().values()));
      }
      return target;
    } catch (ThawException e) {
      throw e.inTable(context.getObjectIdentifier().asSummaryString());
    }
  }

  private TableLoader atLocation(String location) {
    for (String key :
        List.of("warehouse", "uri", ConnectorOptions.DATABASE, ConnectorOptions.TABLE)) {
      if (all.containsKey(key)) {
        throw new InvalidInputException(
            "It has both 'location' and '" + key + "'. Leave one of them out.");
      }
    }
    if (location.isBlank()) {
      throw new InvalidInputException(
          "'location' is empty. Set it to the table's folder or to a *.metadata.json file.");
    }
    return TableLoader.fromLocation(location)
        .withStorage(StorageProvider.extend(new FlinkStorage(), all));
  }

  private Target inCatalog(DynamicTableFactory.Context context, boolean writes) {
    if (!all.containsKey("warehouse") && CatalogType.of(all) == CatalogType.HADOOP) {
      throw new InvalidInputException(
          "It does not say where the table is. Set 'warehouse' or 'location'.");
    }
    Map<String, String> catalogOptions = new HashMap<>(all);
    catalogOptions.keySet().removeIf(key -> !CatalogType.isOption(key));
    TableName name = nameOf(context.getObjectIdentifier().toList());
    try (Catalog catalog = Catalog.open(catalogOptions, new FlinkStorage())) {
      // A stream may start before its writer. For a bounded read, a missing table is a wrong name.
      if (catalog.tableExists(name)
          || isMoved()
          || !(writes || ReadSettings.of(TableOptions.forReading(options)).streaming())) {
        return existing(catalog.loader(name));
      }
      TableDefinition definition =
          TableDefinition.of(context.getCatalogTable(), TableOptions.withoutJobOptions(options));
      return Target.of(
          catalog.loader(name),
          definition.schema(),
          Map.of(),
          options,
          new MissingTable(new CatalogOptions(catalogOptions), name, definition));
    }
  }

  private TableName nameOf(List<String> identifier) {
    boolean anonymous = identifier.size() < 3;
    String database =
        all.getOrDefault(ConnectorOptions.DATABASE, anonymous ? null : identifier.get(1));
    String table = all.getOrDefault(ConnectorOptions.TABLE, anonymous ? null : identifier.get(2));
    if (database == null || table == null) {
      throw new InvalidInputException(
          "It has no name. Set 'catalog-database' and 'catalog-table'.");
    }
    return new TableName(database, table);
  }

  private Target existing(TableLoader found) {
    TableLoader loader = isMoved() ? found.moved() : found;
    TableMetadata metadata = TableAccess.handle(loader.load()).metadata();
    return Target.of(loader, metadata.schema(), metadata.properties().values(), options, null);
  }

  private boolean isMoved() {
    return OptionReader.of(all).get(Option.flag(ConnectorOptions.MOVED).byDefault(false));
  }
}
