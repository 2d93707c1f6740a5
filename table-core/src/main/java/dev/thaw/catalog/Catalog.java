package dev.thaw.catalog;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.path.Locations;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Schema;
import dev.thaw.table.Table;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Databases and their tables. Safe for several threads. */
public sealed interface Catalog extends AutoCloseable permits FileSystemCatalog {
  /** The file-system catalog in a local folder. */
  static Catalog open(Path warehouse) {
    return open(Map.of("warehouse", warehouse.toString()), Storage.local());
  }

  /**
   * Opens a catalog by the options of {@code CREATE CATALOG}: {@code warehouse}, and {@code
   * catalog-type} ({@code hadoop}).
   */
  static Catalog open(Map<String, String> options, Storage storage) {
    String type = options.getOrDefault("catalog-type", "hadoop");
    if (!type.equalsIgnoreCase("hadoop")) {
      throw new UnsupportedFeatureException(
          "'catalog-type' is '"
              + type
              + "', which is not supported. Use 'hadoop', the file-system catalog.");
    }
    for (String key : options.keySet()) {
      if (!key.equals("catalog-type") && !key.equals("warehouse")) {
        throw new InvalidInputException(
            "'"
                + key
                + "' is not a catalog option. The options are 'catalog-type' and 'warehouse'.");
      }
    }
    String warehouse = options.getOrDefault("warehouse", "");
    if (warehouse.isBlank()) {
      throw new InvalidInputException(
          "The catalog has no 'warehouse'. Set it to the folder that holds the databases.");
    }
    return new FileSystemCatalog(storage, Locations.absolute(warehouse));
  }

  /** Sorted by name. */
  List<String> listDatabases();

  boolean databaseExists(String database);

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

  Table loadTable(TableName name);

  /** Drops a table and deletes its files. */
  void dropTable(TableName name);

  /** A way to open one of this catalog's tables in another process, such as a Flink task. */
  TableLoader loader(TableName name);

  @Override
  void close();
}
