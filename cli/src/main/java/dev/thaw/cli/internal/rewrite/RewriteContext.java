package dev.thaw.cli.internal.rewrite;

import dev.thaw.error.NotFoundException;
import dev.thaw.flink.sql.internal.catalog.ThawCatalog;
import dev.thaw.flink.sql.internal.procedure.CheckedProcedure;
import dev.thaw.flink.sql.internal.procedure.CheckedProcedure.Argument;
import dev.thaw.flink.sql.internal.procedure.Procedures;
import java.time.Instant;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.ProcedureNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.procedures.Procedure;

/** What the rewriter needs from the session. A table is a list of catalog, database and name. */
public record RewriteContext(CatalogManager catalogs, ZoneId zone, Instant now) {
  public String currentCatalog() {
    return Objects.requireNonNullElse(catalogs.getCurrentCatalog(), "");
  }

  String currentDatabase() {
    return Objects.requireNonNullElse(catalogs.getCurrentDatabase(), "");
  }

  /** Fills in the current catalog and database. */
  List<String> qualified(List<String> name) {
    return Stream.concat(
            Stream.of(currentCatalog(), currentDatabase()).limit(Math.max(0, 3 - name.size())),
            name.stream())
        .toList();
  }

  boolean isCatalog(String name) {
    return catalogs.listCatalogs().contains(name);
  }

  /** Whether the name belongs to a Thaw catalog, whether or not the table exists. */
  boolean isInThawCatalog(List<String> table) {
    return table.size() == 3 && thawCatalog(table.get(0)).isPresent() && !isTemporary(table);
  }

  boolean exists(List<String> table) {
    return isTemporary(table)
        || catalog(table.get(0))
            .filter(catalog -> catalog.tableExists(new ObjectPath(table.get(1), table.get(2))))
            .isPresent();
  }

  boolean hasRef(List<String> table, String ref) {
    try {
      if (!isInThawCatalog(table)) {
        return false;
      }
      ObjectPath path = new ObjectPath(table.get(1), table.get(2) + "$ref_" + ref);
      return catalogs.getCatalogOrThrowException(table.get(0)).getTable(path) != null;
    } catch (TableNotExistException | NotFoundException e) {
      return false;
    }
  }

  /** The SQL types of the columns that an INSERT fills, by name and in order; none if unknown. */
  Map<String, String> writtenColumns(List<String> table) {
    Map<String, String> types = new LinkedHashMap<>();
    if (table.size() == 3 && exists(table)) {
      List<Column> columns =
          catalogs
              .getTable(identifier(table))
              .map(found -> found.getResolvedSchema().getColumns())
              .orElse(List.of());
      for (Column column : columns) {
        if (column.isPersisted()) {
          types.put(
              column.getName(),
              column.getDataType().getLogicalType().copy(true).asSerializableString());
        }
      }
    }
    return types;
  }

  /** A catalog's procedures by name. Empty unless it is a Thaw catalog. */
  public Map<String, List<Argument>> procedures(String catalogName) {
    Map<String, List<Argument>> procedures = new TreeMap<>();
    Catalog catalog = thawCatalog(catalogName).orElse(null);
    if (catalog == null) {
      return procedures;
    }
    try {
      for (String name : catalog.listProcedures(Procedures.DATABASE)) {
        Procedure procedure = catalog.getProcedure(new ObjectPath(Procedures.DATABASE, name));
        procedures.put(name, ((CheckedProcedure) procedure).arguments());
      }
    } catch (DatabaseNotExistException | ProcedureNotExistException e) {
      throw new IllegalStateException("The catalog lacks a procedure that it listed", e);
    }
    return procedures;
  }

  boolean isTemporary(List<String> table) {
    return table.size() == 3 && catalogs.isTemporaryTable(identifier(table));
  }

  private static ObjectIdentifier identifier(List<String> table) {
    return ObjectIdentifier.of(table.get(0), table.get(1), table.get(2));
  }

  private Optional<Catalog> thawCatalog(String name) {
    return catalog(name).filter(ThawCatalog.class::isInstance);
  }

  private Optional<Catalog> catalog(String name) {
    return isCatalog(name) ? catalogs.getCatalog(name) : Optional.empty();
  }
}
