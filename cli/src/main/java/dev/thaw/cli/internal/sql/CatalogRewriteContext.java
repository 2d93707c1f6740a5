package dev.thaw.cli.internal.sql;

import dev.thaw.cli.internal.rewrite.RewriteContext;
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
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.ProcedureNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.procedures.Procedure;

/** Answers the rewriter's questions from the session's catalogs. */
record CatalogRewriteContext(CatalogManager catalogs, @Override ZoneId zone, @Override Instant now)
    implements RewriteContext {
  @Override
  public String currentCatalog() {
    return Objects.requireNonNullElse(catalogs.getCurrentCatalog(), "");
  }

  @Override
  public String currentDatabase() {
    return Objects.requireNonNullElse(catalogs.getCurrentDatabase(), "");
  }

  @Override
  public boolean isCatalog(String name) {
    return catalogs.listCatalogs().contains(name);
  }

  @Override
  public boolean isInThawCatalog(List<String> table) {
    return table.size() == 3 && thawCatalog(table.get(0)).isPresent() && !isTemporary(table);
  }

  @Override
  public boolean exists(List<String> table) {
    return isTemporary(table)
        || catalog(table.get(0))
            .filter(catalog -> catalog.tableExists(new ObjectPath(table.get(1), table.get(2))))
            .isPresent();
  }

  @Override
  public boolean hasRef(List<String> table, String ref) {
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

  @Override
  public Map<String, String> writtenColumns(List<String> table) {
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

  @Override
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

  @Override
  public boolean isTemporary(List<String> table) {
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
