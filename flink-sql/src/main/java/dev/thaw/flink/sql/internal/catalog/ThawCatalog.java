package dev.thaw.flink.sql.internal.catalog;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.error.AlreadyExistsException;
import dev.thaw.error.StorageException;
import dev.thaw.error.ThawException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.flink.common.internal.storage.FlinkStorage;
import dev.thaw.flink.sql.internal.alter.Alterations;
import dev.thaw.flink.sql.internal.connector.CatalogTableFactory;
import dev.thaw.flink.sql.internal.definition.CatalogTables;
import dev.thaw.flink.sql.internal.definition.DerivedName;
import dev.thaw.flink.sql.internal.definition.TableDefinition;
import dev.thaw.flink.sql.internal.definition.TimeTravelView;
import dev.thaw.flink.sql.internal.option.TableOptions;
import dev.thaw.flink.sql.internal.planner.CallStack;
import dev.thaw.flink.sql.internal.planner.DroppedHint;
import dev.thaw.flink.sql.internal.planner.OmittedColumns;
import dev.thaw.flink.sql.internal.planner.ParsedStatements;
import dev.thaw.flink.sql.internal.planner.RowLocationColumns;
import dev.thaw.flink.sql.internal.planner.Staging;
import dev.thaw.flink.sql.internal.planner.Submissions;
import dev.thaw.flink.sql.internal.procedure.ProcedureTables;
import dev.thaw.flink.sql.internal.procedure.Procedures;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.option.CatalogOptions;
import dev.thaw.internal.operation.describe.PartitionList;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.table.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.exceptions.DatabaseAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotEmptyException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.ProcedureNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotPartitionedException;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.procedures.Procedure;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Thaw catalog behind Flink's catalog interface. */
public final class ThawCatalog extends TablesOnlyCatalog {
  private static final Logger LOG = LoggerFactory.getLogger(ThawCatalog.class);

  private final CatalogOptions options;
  private final Catalog catalog;
  private final Submissions submissions = new Submissions();

  public ThawCatalog(String name, String defaultDatabase, CatalogOptions options) {
    super(name, defaultDatabase);
    this.options = options;
    this.catalog = Catalog.open(options.given(), new FlinkStorage());
  }

  @Override
  public void open() {
    ParsedStatements.watch();
    if (databaseExists(getDefaultDatabase())) {
      return;
    }
    try {
      catalog.createDatabase(getDefaultDatabase(), Map.of());
    } catch (AlreadyExistsException
        | StorageException
        | UnsupportedFeatureException
        | dev.thaw.error.CatalogException e) {
      // Another process was first, or the catalog is only for reading.
      LOG.info("Catalog {} did not create its default database: {}", getName(), e.getMessage());
    }
  }

  @Override
  public void close() {
    submissions.undoAll();
    catalog.close();
  }

  @Override
  public Optional<Factory> getFactory() {
    return Optional.of(new CatalogTableFactory(catalog, options, submissions));
  }

  @Override
  public List<String> listDatabases() {
    return catalog.listDatabases();
  }

  @Override
  public boolean databaseExists(String database) {
    return catalog.databaseExists(database);
  }

  @Override
  public CatalogDatabase getDatabase(String database) throws DatabaseNotExistException {
    checkDatabase(database);
    Map<String, String> properties = new HashMap<>(catalog.databaseProperties(database));
    String comment = properties.remove(TableOptions.COMMENT);
    return new CatalogDatabaseImpl(properties, comment);
  }

  @Override
  public void createDatabase(String name, CatalogDatabase database, boolean ifMissing)
      throws DatabaseAlreadyExistException {
    Map<String, String> properties = new TreeMap<>(database.getProperties());
    if (database.getComment() != null && !database.getComment().isEmpty()) {
      properties.put(TableOptions.COMMENT, database.getComment());
    }
    try {
      catalog.createDatabase(name, properties);
    } catch (AlreadyExistsException e) {
      if (!databaseExists(name)) {
        throw e;
      } else if (!ifMissing) {
        throw new DatabaseAlreadyExistException(getName(), name);
      }
    }
  }

  @Override
  public void dropDatabase(String database, boolean ifExists, boolean cascade)
      throws DatabaseNotExistException, DatabaseNotEmptyException {
    if (ifExists && !databaseExists(database)) {
      return;
    }
    List<String> tables = listTables(database);
    if (!tables.isEmpty() && !cascade) {
      throw new DatabaseNotEmptyException(getName(), database);
    }
    tables.forEach(table -> catalog.dropTable(new TableName(database, table)));
    // In a JDBC catalog, a database that another engine never declared disappears with its last
    // table.
    if (databaseExists(database)) {
      catalog.dropDatabase(database);
    }
  }

  @Override
  public void alterDatabase(String name, CatalogDatabase database, boolean ifExists) {
    throw new UnsupportedFeatureException(
        "Database '" + name + "' cannot be altered. Give its properties in CREATE DATABASE.");
  }

  @Override
  public List<String> listTables(String database) throws DatabaseNotExistException {
    checkDatabase(database);
    submissions.undoAbandoned();
    return catalog.listTables(database);
  }

  @Override
  public boolean tableExists(ObjectPath path) {
    submissions.undoAbandoned();
    return catalog.tableExists(nameOf(path)) || DerivedName.find(catalog, nameOf(path)) != null;
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
    DerivedName derived = DerivedName.find(catalog, nameOf(path));
    TableHandle table =
        TableAccess.handle(derived == null ? load(path) : catalog.loadTable(derived.table()));
    CatalogTable described =
        derived == null
            ? CatalogTables.describe(table.name(), table.metadata())
            : table.explained(() -> CatalogTables.describe(table, derived));
    if (derived == null || !derived.isPlainTable()) {
      described = OmittedColumns.allowIfMerged(described);
    }
    return derived != null && derived.isPlainTable()
        ? described
        : RowLocationColumns.addIfNeeded(described);
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath path, long timestamp) throws TableNotExistException {
    boolean isDerived = DerivedName.find(catalog, nameOf(path)) != null;
    try {
      CallStack callers = CallStack.current();
      DroppedHint.checkCallers(callers);
      if (!isDerived && DroppedHint.mayBeUnseen(callers)) {
        DroppedHint.checkBranches(TableAccess.handle(load(path)).metadata().history(), timestamp);
      }
    } catch (ThawException e) {
      throw e.inTable(path);
    }
    if (isDerived) {
      return TimeTravelView.of(getName(), path, getTable(path), timestamp);
    }
    ObjectPath version =
        new ObjectPath(path.getDatabaseName(), DerivedName.atTime(path.getObjectName(), timestamp));
    return TimeTravelView.of(getName(), version, getTable(version), null);
  }

  @Override
  public void createTable(ObjectPath path, CatalogBaseTable table, boolean ifMissing)
      throws DatabaseNotExistException, TableAlreadyExistException {
    checkDatabase(path.getDatabaseName());
    refuseDerived(path);
    try {
      if (table instanceof CatalogTable) {
        Staging.checkCreate(CallStack.current());
      }
      if (ifMissing && tableExists(path)) {
        return;
      }
      if (!(table instanceof ResolvedCatalogTable resolved)) {
        throw new UnsupportedFeatureException(
            "The Thaw catalog %s keeps only tables. For a view, use CREATE TEMPORARY VIEW."
                .formatted(getName()));
      }
      TableDefinition definition = TableDefinition.inCatalog(resolved);
      catalog.createTable(
          nameOf(path), definition.schema(), definition.spec(), definition.properties());
    } catch (AlreadyExistsException e) {
      if (!ifMissing) {
        throw new TableAlreadyExistException(getName(), path);
      }
    } catch (ThawException e) {
      throw e.inTable(path);
    }
  }

  @Override
  public void dropTable(ObjectPath path, boolean ifExists) throws TableNotExistException {
    if (tableExists(path)) {
      refuseDerived(path);
      try {
        Staging.checkDrop(CallStack.current());
      } catch (ThawException e) {
        throw e.inTable(path);
      }
      catalog.dropTable(nameOf(path));
    } else if (!ifExists) {
      throw new TableNotExistException(getName(), path);
    }
  }

  @Override
  public void renameTable(ObjectPath path, String newName, boolean ifExists)
      throws TableNotExistException, TableAlreadyExistException {
    refuseDerived(path);
    ObjectPath target = new ObjectPath(path.getDatabaseName(), newName);
    try {
      if (tableExists(path)) {
        catalog.renameTable(nameOf(path), nameOf(target));
      } else if (!ifExists) {
        throw new TableNotExistException(getName(), path);
      }
    } catch (AlreadyExistsException e) {
      throw new TableAlreadyExistException(getName(), target);
    }
  }

  @Override
  public void alterTable(ObjectPath path, CatalogBaseTable table, boolean ifExists) {
    throw Alterations.unsupported().inTable(path);
  }

  @Override
  public void alterTable(
      ObjectPath path, CatalogBaseTable altered, List<TableChange> changes, boolean ifExists)
      throws TableNotExistException {
    if (!ifExists || tableExists(path)) {
      Alterations.apply(load(path), altered, changes);
    }
  }

  @Override
  public List<CatalogPartitionSpec> listPartitions(ObjectPath path)
      throws TableNotExistException, TableNotPartitionedException {
    if (DerivedName.find(catalog, nameOf(path)) != null) {
      throw new TableNotPartitionedException(getName(), path);
    }
    TableHandle table = TableAccess.handle(load(path));
    if (table.metadata().layout().spec().isUnpartitioned()) {
      throw new TableNotPartitionedException(getName(), path);
    }
    return table.explained(() -> PartitionList.of(table)).stream()
        .map(CatalogPartitionSpec::new)
        .toList();
  }

  @Override
  public List<String> listProcedures(String database) throws DatabaseNotExistException {
    if (Procedures.liveIn(database)) {
      return List.copyOf(procedures().keySet());
    }
    checkDatabase(database);
    return List.of();
  }

  @Override
  public Procedure getProcedure(ObjectPath path) throws ProcedureNotExistException {
    Procedure found = procedures().get(path.getObjectName().toLowerCase(Locale.ROOT));
    if (found == null || !Procedures.liveIn(path.getDatabaseName())) {
      throw new ProcedureNotExistException(getName(), path);
    }
    return found;
  }

  private Map<String, Procedure> procedures() {
    return Procedures.of(new ProcedureTables(catalog, getName(), getDefaultDatabase()), this);
  }

  /** A table's columns in Iceberg's types, some of which look alike in Flink's. */
  public dev.thaw.schema.Schema icebergSchema(ObjectPath path) {
    DerivedName derived = DerivedName.find(catalog, nameOf(path));
    return catalog.loadTable(derived == null ? nameOf(path) : derived.table()).schema();
  }

  public Table load(ObjectPath path) throws TableNotExistException {
    if (!tableExists(path)) {
      throw new TableNotExistException(getName(), path);
    }
    refuseDerived(path);
    return catalog.loadTable(nameOf(path));
  }

  private void refuseDerived(ObjectPath path) {
    DerivedName derived = DerivedName.find(catalog, nameOf(path));
    if (derived != null) {
      throw derived.readOnly().inTable(derived.table());
    }
  }

  private static TableName nameOf(ObjectPath path) {
    return new TableName(path.getDatabaseName(), path.getObjectName());
  }
}
