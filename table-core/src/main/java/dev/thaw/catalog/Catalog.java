package dev.thaw.catalog;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.option.CatalogOption;
import dev.thaw.internal.base.option.CatalogOptions;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.metastore.Metastore;
import dev.thaw.internal.metastore.type.CatalogType;
import dev.thaw.io.Storage;
import dev.thaw.io.StorageProvider;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Schema;
import dev.thaw.table.Table;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Databases and their tables. Thread-safe. */
public sealed interface Catalog extends AutoCloseable permits FileSystemCatalog, MetastoreCatalog {
  /** The file-system catalog in a local folder. */
  static Catalog open(Path warehouse) {
    return open(Map.of("warehouse", warehouse.toString()), Storage.local());
  }

  /**
   * Opens a catalog by the options of {@code CREATE CATALOG}, of which {@code catalog-type} is
   * {@code hadoop} (the file-system catalog, and the default), {@code jdbc} or {@code rest}. No
   * server is called yet.
   */
  static Catalog open(Map<String, String> options, Storage storage) {
    CatalogType type = CatalogType.of(options);
    type.checkKeys(options.keySet());
    CatalogOptions given = new CatalogOptions(options);
    Storage files = StorageProvider.extend(storage, options);
    Function<TableName, TableLoader> loaders =
        name -> TableLoader.fromCatalog(given.given(), name).withStorage(storage);
    Metastore metastore = type.open(given, files);
    if (metastore != null) {
      return new MetastoreCatalog(metastore, files, loaders);
    }
    String warehouse = given.get(CatalogOption.WAREHOUSE);
    if (warehouse.isBlank()) {
      throw new InvalidInputException(
          "The catalog has no 'warehouse'. Set it to the folder that holds the databases.");
    }
    return new FileSystemCatalog(files, Locations.absolute(warehouse), loaders);
  }

  /** Sorted by name. */
  List<String> listDatabases();

  boolean databaseExists(String database);

  /** Fails if the database exists. */
  void createDatabase(String database, Map<String, String> properties);

  Map<String, String> databaseProperties(String database);

  /** Drops a database that has no tables. */
  void dropDatabase(String database);

  /** Sorted by name. */
  List<String> listTables(String database);

  boolean tableExists(TableName name);

  /**
   * Creates a table in an existing database. Its format version is 2, unless the property {@code
   * format-version} says 3.
   */
  Table createTable(
      TableName name, Schema schema, PartitionSpec spec, Map<String, String> properties);

  /** Fails if there is no such table. */
  Table loadTable(TableName name);

  /**
   * Gives an existing table a name here, by its newest metadata file. For JDBC and REST catalogs.
   */
  Table registerTable(TableName name, String metadataFile);

  /**
   * Changes a table's name or database. Its files stay where they are. For JDBC and REST catalogs.
   */
  void renameTable(TableName name, TableName newName);

  /** Drops a table and deletes its files. */
  default void dropTable(TableName name) {
    dropTable(name, true);
  }

  /**
   * Drops a table. With {@code purge}, the files that it names are deleted, and no others. Without
   * it all files stay, which needs a JDBC or REST catalog.
   */
  void dropTable(TableName name, boolean purge);

  /** A way to open one of this catalog's tables in another process, such as a Flink task. */
  TableLoader loader(TableName name);

  @Override
  void close();
}
