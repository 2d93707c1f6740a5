package dev.thaw.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.error.AlreadyExistsException;
import dev.thaw.error.CorruptFileException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.ThawException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.metastore.ConditionalDrop;
import dev.thaw.internal.operation.cleanup.FolderDrop;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.FolderStore;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OtherTables;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.merge.MergeRules;
import dev.thaw.io.FileStatus;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Schema;
import dev.thaw.table.Table;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A folder of databases, each a folder of tables, laid out as Iceberg's Hadoop catalog does. */
record FileSystemCatalog(
    Storage storage, String warehouse, Function<TableName, TableLoader> loaders)
    implements Catalog, ConditionalDrop {
  private static final String DATABASE_PROPERTIES = ".thaw-database.json";

  /** An empty folder of this name marks a dropped database whose folder holds other files. */
  private static final String DROPPED = ".thaw-dropped";

  @Override
  public List<String> listDatabases() {
    return foldersIn(warehouse).filter(this::databaseExists).toList();
  }

  @Override
  public boolean databaseExists(String database) {
    FileStatus status = Names.isFolderName(database) ? storage.status(folderOf(database)) : null;
    return status != null
        && status.isFolder()
        && !new FolderStore(storage, folderOf(database)).exists()
        && !isDropped(database);
  }

  /** Another engine does not know the marker, and may have created a table since. */
  private boolean isDropped(String database) {
    return storage.status(Locations.child(folderOf(database), DROPPED)) != null
        && tablesIn(database).isEmpty();
  }

  @Override
  public void createDatabase(String database, Map<String, String> properties) {
    Locations.checkAtomicCreate(warehouse);
    String folder = folderOf(database);
    if (isDropped(database)) {
      storage.delete(Locations.child(folder, DROPPED));
    } else if (storage.status(folder) != null) {
      throw new AlreadyExistsException(
          "Database '%s' cannot be created, since %s exists. Choose another name."
              .formatted(database, folder));
    }
    storage.createFolder(folder);
    if (!properties.isEmpty()) {
      byte[] json = Json.object().putPOJO("properties", properties).toString().getBytes(UTF_8);
      storage.replace(Locations.child(folder, DATABASE_PROPERTIES), json);
    }
  }

  @Override
  public Map<String, String> databaseProperties(String database) {
    String file = Locations.child(existingFolderOf(database), DATABASE_PROPERTIES);
    try {
      return storage.status(file) == null
          ? Map.of()
          : Json.textMap(Json.parse(storage.readAll(file)), "properties");
    } catch (IllegalArgumentException e) {
      throw new CorruptFileException(file, "it is not valid JSON", e);
    }
  }

  @Override
  public void dropDatabase(String database) {
    Locations.checkAtomicCreate(warehouse);
    String folder = existingFolderOf(database);
    List<String> tables = tablesIn(database);
    String nested = tables.isEmpty() ? new FolderChecks(storage, folder).findTableBelow() : null;
    if (!tables.isEmpty() || nested != null) {
      throw new InvalidInputException(
          "Database '"
              + database
              + "' is not empty: it holds "
              + (nested == null
                  ? tables + ". Drop or move those first."
                  : "the table in " + nested + ". Drop or move that first."));
    }
    storage.delete(Locations.child(folder, DATABASE_PROPERTIES));
    if (!new FolderDrop(storage, folder).deleteEmptyFolders()) {
      storage.createFolder(Locations.child(folder, DROPPED));
    }
  }

  @Override
  public List<String> listTables(String database) {
    existingFolderOf(database);
    return tablesIn(database);
  }

  private List<String> tablesIn(String database) {
    return foldersIn(folderOf(database))
        .filter(table -> tableExists(new TableName(database, table)))
        .toList();
  }

  private OtherTables othersThan(TableName name) {
    return new TablesInFolders(
        storage, () -> foldersIn(warehouse).map(this::folderOf).toList(), folderOf(name));
  }

  @Override
  public boolean tableExists(TableName name) {
    return Names.isFolderName(name.database())
        && Names.isFolderName(name.table())
        && new FolderStore(storage, folderOf(name)).exists();
  }

  @Override
  public Table createTable(
      TableName name, Schema schema, PartitionSpec spec, Map<String, String> properties) {
    try {
      Locations.checkAtomicCreate(warehouse);
      existingFolderOf(name.database());
      String folder = folderOf(name);
      TableMetadata metadata = TableMetadata.create(folder, schema, spec, properties);
      WritePlan.checkProperties(metadata.properties());
      MergeRules.check(metadata.schema(), metadata.properties());
      checkUnused(name, folder);
      FolderStore store = new FolderStore(storage, folder);
      MetadataStore.Version created = store.swap(null, metadata);
      if (created == null) {
        throw CatalogErrors.tableExists();
      }
      return TableAccess.table(
          new TableHandle(name.toString(), store, storage, created, othersThan(name)));
    } catch (ThawException e) {
      throw e.inTable(name);
    }
  }

  /**
   * Refuses a folder with foreign files, which orphan removal would delete. Files left by a dropped
   * table are allowed.
   */
  private void checkUnused(TableName name, String folder) {
    if (!tableExists(name)) {
      new FolderChecks(storage, folder).checkMayCreate();
    }
    // A metadata folder alone may come from another process that is creating the same table.
    if (storage.list(folder).stream()
            .anyMatch(entry -> !entry.name().equals("metadata") && holdsFiles(folder, entry))
        && new FolderDrop(storage, folder).droppedTables().isEmpty()
        && !tableExists(name)) {
      throw new InvalidInputException(
          "The folder %s holds files that are no table. Move them away, or choose another name."
              .formatted(folder));
    }
  }

  /** A writer that outlives its table leaves empty folders behind. */
  private boolean holdsFiles(String parent, FileStatus entry) {
    String location = Locations.child(parent, entry.name());
    return !entry.isFolder()
        || storage.list(location).stream().anyMatch(inner -> holdsFiles(location, inner));
  }

  @Override
  public Table loadTable(TableName name) {
    try {
      FolderStore store = new FolderStore(storage, folderOf(name));
      MetadataStore.Version version = store.load(null);
      if (version == null) {
        throw CatalogErrors.noTable(this, name);
      }
      return TableAccess.table(
          TableHandle.foundAt(name.toString(), store, storage, version, othersThan(name)));
    } catch (ThawException e) {
      throw e.inTable(name);
    }
  }

  @Override
  public Table registerTable(TableName name, String metadataFile) {
    throw namedByFolder("registered", "Use a JDBC or REST catalog, or open it by its location.")
        .inTable(name);
  }

  @Override
  public void renameTable(TableName name, TableName newName) {
    throw namedByFolder(
            "renamed", "Copy its rows into a new table, or register it in a JDBC or REST catalog.")
        .inTable(name);
  }

  private static UnsupportedFeatureException namedByFolder(String done, String wayOut) {
    return new UnsupportedFeatureException(
        "It cannot be %s, since the file-system catalog names a table by its folder. %s"
            .formatted(done, wayOut));
  }

  @Override
  public void dropTable(TableName name, boolean purge) {
    if (!tableExists(name)) {
      throw CatalogErrors.noTable(this, name).inTable(name);
    } else if (!purge) {
      throw namedByFolder(
              "dropped without its files", "Move the folder out of the warehouse instead.")
          .inTable(name);
    }
    drop(name, () -> true);
  }

  @Override
  public MetadataStore.@Nullable Version currentVersion(String database, String table) {
    return new FolderStore(storage, folderOf(new TableName(database, table))).load(null);
  }

  @Override
  public boolean dropIfCurrent(String database, String table, MetadataStore.Version version) {
    TableName name = new TableName(database, table);
    return drop(name, () -> new FolderStore(storage, folderOf(name)).seal(version));
  }

  private boolean drop(TableName name, BooleanSupplier lastCheck) {
    Locations.checkAtomicCreate(warehouse);
    try {
      new FolderChecks(storage, folderOf(name)).checkMayDelete();
      if (!lastCheck.getAsBoolean()) {
        return false;
      }
      new FolderDrop(storage, folderOf(name)).run();
      return true;
    } catch (ThawException e) {
      throw e.inTable(name);
    }
  }

  @Override
  public TableLoader loader(TableName name) {
    return loaders.apply(name);
  }

  @Override
  public void close() {}

  @Override
  public String toString() {
    return warehouse;
  }

  private Stream<String> foldersIn(String folder) {
    return storage.list(folder).stream()
        .filter(FileStatus::isFolder)
        .map(FileStatus::name)
        .filter(Names::isFolderName)
        .sorted();
  }

  private String existingFolderOf(String database) {
    if (!databaseExists(database)) {
      throw CatalogErrors.noDatabase(this, database);
    }
    return folderOf(database);
  }

  private String folderOf(String database) {
    return Locations.child(warehouse, Names.checked(database));
  }

  private String folderOf(TableName name) {
    return Locations.child(folderOf(name.database()), Names.checked(name.table()));
  }
}
