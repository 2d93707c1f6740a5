package dev.thaw.cli.internal.script;

import dev.thaw.flink.sql.internal.catalog.ThawCatalog;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.option.Secrets;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.jspecify.annotations.Nullable;

/**
 * A table, database or the like that a statement names, whether or not it exists.
 *
 * @param type its keyword, such as {@code TABLE}
 * @param catalog null if the session has none of that name
 */
record CatalogObject(String type, @Nullable Catalog catalog, String database, String name) {
  static final String ABSENT = "absent";

  static CatalogObject named(String type, List<String> path, CatalogManager catalogs) {
    int last = path.size() - 1;
    int databaseAt = type.equals("DATABASE") ? last : last - 1;
    String catalog = databaseAt > 0 ? path.get(0) : catalogs.getCurrentCatalog();
    String database = databaseAt >= 0 ? path.get(databaseAt) : catalogs.getCurrentDatabase();
    return new CatalogObject(
        type,
        catalog == null ? null : catalogs.getCatalog(catalog).orElse(null),
        Objects.requireNonNullElse(database, ""),
        path.get(last));
  }

  /** The table of a write. It has no catalog if a temporary table hides the stored one. */
  static CatalogObject written(List<String> path, CatalogManager catalogs) {
    CatalogObject table = named("TABLE", path, catalogs);
    String catalog = path.size() > 2 ? path.get(0) : catalogs.getCurrentCatalog();
    return catalog != null
            && catalogs.isTemporaryTable(ObjectIdentifier.of(catalog, table.database, table.name))
        ? new CatalogObject("TABLE", null, table.database, table.name)
        : table;
  }

  boolean isInMemory() {
    return catalog instanceof GenericInMemoryCatalog;
  }

  boolean isInOtherCatalog() {
    return catalog != null && !(catalog instanceof ThawCatalog);
  }

  private boolean exists() {
    if (catalog == null || database.isBlank() || name.isBlank()) {
      return false;
    }
    return switch (type) {
      case "DATABASE" -> catalog.databaseExists(name);
      case "FUNCTION" -> catalog.functionExists(new ObjectPath(database, name));
      default -> catalog.tableExists(new ObjectPath(database, name));
    };
  }

  /** Null unless it is a table of a Thaw catalog. */
  @Nullable TableMetadata table() {
    try {
      return type.equals("TABLE") && catalog instanceof ThawCatalog thaw && exists()
          ? TableAccess.handle(thaw.load(new ObjectPath(database, name))).metadata()
          : null;
    } catch (TableNotExistException e) {
      return null;
    }
  }

  /** A text that DDL changes, and that the writers of a table leave as it is. */
  String definition() {
    TableMetadata table = table();
    if (table == null) {
      return exists() ? "present" : ABSENT;
    }
    Map<String, String> properties = new TreeMap<>(table.properties().values());
    properties.keySet().removeIf(key -> key.startsWith("thaw.") && !key.startsWith("thaw.flink."));
    properties.replaceAll(Secrets::hide);
    Map<String, Long> refs = refsOf(table);
    refs.remove("main");
    return Fingerprints.digest(
        table.uuid(),
        table.formatVersion(),
        table.schema().id(),
        table.layout().spec().id(),
        properties,
        refs.keySet());
  }

  /** A text that every commit of rows changes. Null outside a Thaw catalog. */
  @Nullable String branchesAndTags() {
    TableMetadata table = table();
    return table != null
        ? Fingerprints.digest(table.uuid(), refsOf(table))
        : isInOtherCatalog() ? null : ABSENT;
  }

  /** A text that identifies the tables of a Thaw database. Null for any other that exists. */
  @Nullable String tablesHeld() {
    if (!exists()) {
      return ABSENT;
    }
    if (!(catalog instanceof ThawCatalog thaw)) {
      return null;
    }
    try {
      return Fingerprints.digest(
          thaw.listTables(name).stream()
              .map(table -> new CatalogObject("TABLE", thaw, name, table).definition())
              .toList());
    } catch (DatabaseNotExistException e) {
      return ABSENT;
    }
  }

  private static Map<String, Long> refsOf(TableMetadata table) {
    Map<String, Long> refs = new TreeMap<>();
    table.history().refs().forEach((ref, stored) -> refs.put(ref, stored.snapshotId()));
    refs.keySet().removeIf(ref -> ref.startsWith("thaw-"));
    return refs;
  }
}
