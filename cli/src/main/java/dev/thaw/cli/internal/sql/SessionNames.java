package dev.thaw.cli.internal.sql;

import dev.thaw.cli.internal.rewrite.RewriteContext;
import dev.thaw.flink.sql.internal.catalog.ThawCatalog;
import dev.thaw.flink.sql.internal.planner.TableUse;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import dev.thaw.schema.Schema;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.UnresolvedIdentifier;
import org.apache.flink.table.delegation.Parser;
import org.apache.flink.table.operations.QueryOperation;
import org.jspecify.annotations.Nullable;

/** The names that a session knows, for completion and suggestions. */
public record SessionNames(CatalogManager manager, Parser parser) {

  /** Returns a name as it must be typed: in back-quotes, if it needs them. */
  public String typed(String name) {
    try {
      // Only the parser knows which words are reserved.
      return name.matches("[\\p{L}_][\\p{L}\\p{N}_]*")
              && !parser.parse("USE CATALOG " + name).isEmpty()
          ? name
          : Tokens.quotedName(name);
    } catch (SqlParserException e) {
      return Tokens.quotedName(name);
    }
  }

  public Set<String> catalogs() {
    return manager.listCatalogs();
  }

  /** The databases of a catalog, or of the current one if the path is empty. */
  public List<String> databases(List<String> path) {
    String catalog = path.isEmpty() ? manager.getCurrentCatalog() : String.join(".", path);
    return catalog(catalog).map(Catalog::listDatabases).orElse(List.of());
  }

  /** The tables and views of a database, or of the current one if the path is empty. */
  public Set<String> tables(List<String> path) {
    if (path.size() > 2) {
      return Set.of();
    }
    String catalog = path.size() == 2 ? path.get(0) : manager.getCurrentCatalog();
    String database = path.isEmpty() ? manager.getCurrentDatabase() : path.get(path.size() - 1);
    return database != null
            && catalog(catalog).filter(found -> found.databaseExists(database)).isPresent()
        ? manager.listTables(catalog, database)
        : Set.of();
  }

  public Set<String> procedures() {
    var context = new RewriteContext(manager, ZoneOffset.UTC, Instant.EPOCH);
    return context.procedures(context.currentCatalog()).keySet();
  }

  /** The columns of the tables that a statement mentions. */
  public List<String> columns(String sql) {
    return tablesIn(sql).stream()
        .flatMap(table -> manager.getTable(table).stream())
        .flatMap(table -> table.getResolvedSchema().getColumnNames().stream())
        .distinct()
        .toList();
  }

  /** The Iceberg schemas of the tables that a query reads. */
  List<Schema> schemas(QueryOperation query) {
    List<Schema> schemas = new ArrayList<>();
    for (TableUse use : TableUse.of(query, null, null)) {
      ObjectIdentifier name = Objects.requireNonNull(use.table());
      if (!manager.isTemporaryTable(name)
          && catalog(name.getCatalogName()).orElse(null) instanceof ThawCatalog thaw) {
        schemas.add(thaw.icebergSchema(name.toObjectPath()));
      }
    }
    return schemas;
  }

  /** Finds every table name, wherever it appears. For {@code t$changes}, the table is t. */
  private Set<ObjectIdentifier> tablesIn(String sql) {
    Map<List<String>, Set<String>> listed = new HashMap<>();
    Set<ObjectIdentifier> found = new LinkedHashSet<>();
    Tokens tokens = new Tokens(sql);
    while (!tokens.atEnd()) {
      if (!tokens.isName(tokens.position())) {
        tokens.seek(tokens.position() + 1);
        continue;
      }
      List<String> path = tokens.path("a name");
      for (int at = 0; at < path.size(); at++) {
        Set<String> tables = listed.computeIfAbsent(List.copyOf(path.subList(0, at)), this::tables);
        String name =
            tables.contains(path.get(at))
                ? path.get(at)
                : path.get(at).replaceFirst("(?s)\\$.*", "");
        if (tables.contains(name)) {
          String[] parts =
              Stream.concat(path.stream().limit(at), Stream.of(name)).toArray(String[]::new);
          found.add(manager.qualifyIdentifier(UnresolvedIdentifier.of(parts)));
        }
      }
    }
    return found;
  }

  private Optional<Catalog> catalog(@Nullable String name) {
    return name != null && catalogs().contains(name) ? manager.getCatalog(name) : Optional.empty();
  }
}
