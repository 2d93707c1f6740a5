package dev.thaw.flink.sql.internal.connector;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.error.ThawException;
import dev.thaw.flink.source.internal.setup.ReadOptions;
import dev.thaw.flink.source.internal.setup.ReadSettings;
import dev.thaw.flink.sql.internal.definition.CatalogTables;
import dev.thaw.flink.sql.internal.definition.DerivedName;
import dev.thaw.flink.sql.internal.definition.TableDefinition;
import dev.thaw.flink.sql.internal.option.TableOptions;
import dev.thaw.flink.sql.internal.planner.MergingInput;
import dev.thaw.flink.sql.internal.planner.Staging;
import dev.thaw.flink.sql.internal.planner.Submissions;
import dev.thaw.flink.sql.internal.sink.NewTableSink;
import dev.thaw.flink.sql.internal.source.HistoryTableSource;
import dev.thaw.flink.sql.internal.table.MissingTable;
import dev.thaw.flink.sql.internal.table.Target;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.option.CatalogOptions;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.FactoryUtil;

/** Reads and writes the tables of a Thaw catalog. */
public final class CatalogTableFactory extends TableFactory {
  private final Catalog catalog;
  private final CatalogOptions catalogOptions;
  private final Submissions submissions;

  public CatalogTableFactory(
      Catalog catalog, CatalogOptions catalogOptions, Submissions submissions) {
    this.catalog = catalog;
    this.catalogOptions = catalogOptions;
    this.submissions = submissions;
  }

  // To merge two scans or restore a plan, Flink picks the factory by the catalog's name alone. So
  // this also gets temporary tables of any connector.
  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    if (context.isTemporary()) {
      return FactoryUtil.createDynamicTableSource(
          null,
          context.getObjectIdentifier(),
          context.getCatalogTable(),
          context.getEnrichmentOptions(),
          context.getConfiguration(),
          context.getClassLoader(),
          true);
    }
    DerivedName derived = DerivedName.find(catalog, nameOf(context));
    if (derived == null || !derived.isPlainTable()) {
      return super.createDynamicTableSource(context);
    }
    try {
      return HistoryTableSource.of(catalog.loader(derived.table()), derived, context);
    } catch (ThawException e) {
      throw e.inTable(derived.table());
    }
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    if (context.isTemporary()) {
      return FactoryUtil.createDynamicTableSink(
          null,
          context.getObjectIdentifier(),
          context.getCatalogTable(),
          context.getEnrichmentOptions(),
          context.getConfiguration(),
          context.getClassLoader(),
          true);
    }
    return Staging.wantsSink()
        ? new NewTableSink(context, () -> findOrDefine(context), null, submissions)
        : super.createDynamicTableSink(context);
  }

  /**
   * The table of a {@code CREATE TABLE … AS}. The statement's options count only if it is missing.
   */
  private Target findOrDefine(Context context) {
    TableName name = nameOf(context);
    DerivedName derived = DerivedName.find(catalog, name);
    if (derived != null) {
      throw derived.readOnly().inTable(derived.table());
    } else if (!catalog.databaseExists(name.database())) {
      throw new NotFoundException(
          "Its database '" + name.database() + "' does not exist. Use CREATE DATABASE first.");
    } else if (catalog.tableExists(name)) {
      TableMetadata metadata = TableAccess.handle(catalog.loadTable(name)).metadata();
      return Target.of(
          catalog.loader(name), metadata.schema(), CatalogTables.options(metadata), Map.of(), null);
    }
    TableDefinition definition = TableDefinition.inCatalog(context.getCatalogTable());
    return Target.of(
        catalog.loader(name),
        definition.schema(),
        TableOptions.fromProperties(definition.properties()),
        Map.of(),
        new MissingTable(catalogOptions, name, definition));
  }

  @Override
  protected Target find(Context context, boolean writes) {
    DerivedName derived = DerivedName.find(catalog, nameOf(context));
    TableName name = derived == null ? nameOf(context) : derived.table();
    TableHandle table = TableAccess.handle(catalog.loadTable(name));
    Map<String, String> stored = CatalogTables.options(table.metadata());
    // Flink hands over the table's options merged with the hints.
    Map<String, String> hints = new HashMap<>(context.getCatalogTable().getOptions());
    hints.entrySet().removeAll(stored.entrySet());
    return table.explained(
        () -> {
          if (derived != null) {
            addVersion(derived, derived.options(table.metadata().history()), hints, writes);
          }
          hints.keySet().forEach(key -> TableOptions.checkHint(key, writes));
          if (writes) {
            requireCurrentMerging(stored, context.getCatalogTable().getOptions());
          }
          return Target.of(
              catalog.loader(name),
              table.metadata().schema(),
              defaults(stored, hints),
              hints,
              null);
        });
  }

  /** A compiled plan gives only the kinds of change that the table's rules needed back then. */
  private static void requireCurrentMerging(
      Map<String, String> stored, Map<String, String> planned) {
    if (!TableOptions.mergeProperties(planned).equals(TableOptions.mergeProperties(stored))) {
      throw MergingInput.stalePlan();
    }
  }

  private static void addVersion(
      DerivedName name, Map<String, String> version, Map<String, String> hints, boolean writes) {
    if (writes && !version.containsKey(ReadOptions.BRANCH.key())) {
      throw name.readOnly();
    }
    version.forEach(
        (key, value) -> {
          if (!hints.computeIfAbsent(key, unused -> value).equals(value)) {
            throw new InvalidInputException(
                "Its name says $%s, and a hint gives another '%s'. Leave one of them out."
                    .formatted(name.suffix(), key));
          }
        });
  }

  /** A hint that chooses a snapshot overrides the stored options that choose what to read. */
  private static Map<String, String> defaults(
      Map<String, String> stored, Map<String, String> hints) {
    if (!ReadSettings.travelsInTime(hints)) {
      return stored;
    }
    Map<String, String> rest = ReadSettings.withoutRange(stored);
    if (!hints.containsKey(ReadOptions.AS_OF_TIMESTAMP.key())) {
      rest.remove(ReadOptions.BRANCH.key());
    }
    return rest;
  }

  private static TableName nameOf(Context context) {
    ObjectIdentifier identifier = context.getObjectIdentifier();
    return new TableName(identifier.getDatabaseName(), identifier.getObjectName());
  }
}
