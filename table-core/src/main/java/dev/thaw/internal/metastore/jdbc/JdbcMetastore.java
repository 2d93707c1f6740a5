package dev.thaw.internal.metastore.jdbc;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.option.CatalogOption;
import dev.thaw.internal.base.option.CatalogOptions;
import dev.thaw.internal.base.path.FileIdentities;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.metastore.Metastore;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OtherTables;
import dev.thaw.io.Storage;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Iceberg's JDBC catalog, in either version of its schema. */
public final class JdbcMetastore implements Metastore {
  /** A namespace without other properties has this one, so that it has a row. */
  private static final String MARKER = "exists";

  private final CatalogOptions options;
  private final Storage storage;
  private final CatalogDatabase sql;
  private final String catalog;

  public JdbcMetastore(CatalogOptions options, Storage storage) {
    this.options = options;
    this.storage = storage;
    this.sql = new CatalogDatabase(options);
    this.catalog = options.get(CatalogOption.NAME);
  }

  private String namespaceOf(String database) {
    return String.join(".", Metastore.levels(options, database));
  }

  /** All namespaces. Callers filter them, since LIKE ignores letter case in some databases. */
  private Stream<String> namespaces() {
    return sql
        .query(
            "SELECT table_namespace AS name FROM iceberg_tables WHERE catalog_name = ? UNION SELECT"
                + " namespace FROM iceberg_namespace_properties WHERE catalog_name = ?",
            catalog,
            catalog)
        .stream()
        .map(row -> row.getOrDefault("name", ""));
  }

  @Override
  public List<String> databases() {
    String base = namespaceOf("").isEmpty() ? "" : namespaceOf("") + ".";
    return namespaces()
        .filter(name -> name.startsWith(base) && name.length() > base.length())
        .map(name -> name.substring(base.length()).replaceFirst("(?s)\\..*", ""))
        .distinct()
        .toList();
  }

  @Override
  public @Nullable Map<String, String> databaseProperties(String database) {
    String namespace = namespaceOf(database);
    Map<String, String> properties = new TreeMap<>();
    sql.query(
            "SELECT * FROM iceberg_namespace_properties WHERE catalog_name = ? AND namespace = ?",
            catalog,
            namespace)
        .forEach(
            row ->
                properties.put(
                    row.getOrDefault("property_key", MARKER),
                    row.getOrDefault("property_value", "")));
    // A table or a nested namespace implies its parents.
    if (properties.isEmpty()
        && namespaces().noneMatch(name -> (name + ".").startsWith(namespace + "."))) {
      return null;
    }
    properties.remove(MARKER);
    return properties;
  }

  @Override
  public boolean createDatabase(String database, Map<String, String> properties) {
    Map<String, String> rows = new TreeMap<>(properties);
    if (rows.put(MARKER, "true") != null) {
      throw new InvalidInputException(
          "A JDBC catalog keeps the database property '" + MARKER + "' for itself. Leave it out.");
    }
    return sql.change(
        "INSERT INTO iceberg_namespace_properties (catalog_name, namespace, property_key,"
            + " property_value) VALUES "
            + String.join(", ", Collections.nCopies(rows.size(), "(?, ?, ?, ?)")),
        rows.entrySet().stream()
            .flatMap(row -> Stream.of(catalog, namespaceOf(database), row.getKey(), row.getValue()))
            .toArray(String[]::new));
  }

  @Override
  public boolean dropDatabase(String database) {
    String namespace = namespaceOf(database);
    return namespaces().noneMatch(name -> name.startsWith(namespace + "."))
        && sql.change(
            "DELETE FROM iceberg_namespace_properties WHERE catalog_name = ? AND namespace = ? AND"
                + " NOT EXISTS (SELECT 1 FROM iceberg_tables WHERE catalog_name = ? AND"
                + " table_namespace = ?)",
            catalog,
            namespace,
            catalog,
            namespace);
  }

  @Override
  public List<String> tables(String database) {
    return sql
        .query(
            "SELECT * FROM iceberg_tables WHERE catalog_name = ? AND table_namespace = ?",
            catalog,
            namespaceOf(database))
        .stream()
        .filter(JdbcStore::isTable)
        .map(row -> row.getOrDefault("table_name", ""))
        .toList();
  }

  @Override
  public boolean exists(String database, String table) {
    return store(database, table).currentFile() != null;
  }

  @Override
  public JdbcStore store(String database, String table) {
    return new JdbcStore(sql, storage, catalog, namespaceOf(database), table);
  }

  @Override
  public MetadataStore.@Nullable Version create(
      String database, String table, Function<String, TableMetadata> at) {
    String warehouse = options.get(CatalogOption.WAREHOUSE);
    if (warehouse.isBlank()) {
      throw options.invalid(CatalogOption.WAREHOUSE, "the folder for new tables");
    }
    String folder =
        Locations.child(
            Locations.child(
                Locations.absolute(warehouse),
                String.join("/", Metastore.levels(options, database))),
            table);
    // A table that was renamed keeps its folder, and two tables must never share one, or clean-up
    // could delete the wrong files.
    return store(database, table)
        .swap(
            null,
            at.apply(storage.list(folder).isEmpty() ? folder : folder + "-" + UUID.randomUUID()));
  }

  @Override
  public boolean register(String database, String table, String metadataFile) {
    return store(database, table).insert(metadataFile);
  }

  @Override
  public boolean rename(String database, String table, String newDatabase, String newTable) {
    return store(database, table).renameTo(store(newDatabase, newTable));
  }

  @Override
  public boolean drop(String database, String table, MetadataStore.@Nullable Version toPurge) {
    JdbcStore row = store(database, table);
    String file = toPurge == null ? row.currentFile() : toPurge.file();
    return file != null && row.delete(file);
  }

  @Override
  public String id() {
    return sql.id();
  }

  /** Includes the tables of other catalog names and namespaces. */
  @Override
  public List<OtherTables.Entry> tablesOtherThan(
      String database, String table, @Nullable String folder) {
    JdbcStore own = store(database, table);
    String path = folder == null ? "" : Locations.child(FileIdentities.pathOf(folder), "");
    String filePattern = "%" + path.replace('\\', '_') + "%";
    return sql
        .query("SELECT * FROM iceberg_tables WHERE metadata_location LIKE ?", filePattern)
        .stream()
        .map(
            row ->
                new JdbcStore(
                    sql,
                    storage,
                    row.getOrDefault("catalog_name", ""),
                    row.getOrDefault("table_namespace", ""),
                    row.getOrDefault("table_name", "")))
        .filter(other -> !other.equals(own))
        .map(
            other ->
                new OtherTables.Entry(
                    other.catalog() + "." + other.namespace() + "." + other.table(),
                    () -> other.load(null)))
        .toList();
  }

  @Override
  public String toString() {
    return "the JDBC catalog with 'catalog-name'='" + catalog + "' at " + options.shown("uri");
  }
}
