package dev.thaw.flink.sql.internal.planner;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.UnresolvedIdentifier;

/**
 * Refuses a statement on a Thaw table that has an {@code OPTIONS} hint which Flink would discard.
 */
record MisplacedHints(Object statement, CatalogManager session) {

  void refuse() {
    if (optionsIn(statement) == 0) {
      return;
    }
    for (Object select : SqlNodes.find(statement, "SqlSelect")) {
      if (optionsIn(Reflection.call(select, "getHints")) > 0) {
        refuse(
            select,
            "Flink drops an OPTIONS hint after SELECT. Put it right after the table's name.");
      }
    }
    for (Object table : SqlNodes.find(statement, "SqlTableRef")) {
      if (optionsIn(table) > 1) {
        refuse(table, "Flink drops a second OPTIONS hint. Put all options into one.");
      }
    }
    for (Object snapshot : SqlNodes.find(statement, "SqlSnapshot")) {
      Object table = Reflection.call(snapshot, "getTableRef");
      // The time of a temporal join is a column, and there the hint is kept.
      if (optionsIn(table) > 0
          && !SqlNodes.is(Reflection.call(snapshot, "getPeriod"), "IDENTIFIER")) {
        refuse(table, DroppedHint.BEFORE_A_TIME);
      }
    }
    SqlNodes.find(statement, "SqlWith").forEach(this::checkWith);
  }

  /** A name that WITH defines holds in the later queries of that clause, and in its body. */
  private void checkWith(Object with) {
    List<Object> queries = new ArrayList<>(Reflection.<List<?>>read(with, "withList"));
    queries.add(Reflection.read(with, "body"));
    for (int i = 1; i < queries.size(); i++) {
      Object defined = queries.get(i - 1);
      for (Object later : queries.subList(i, queries.size())) {
        for (Object table : SqlNodes.find(later, "SqlTableRef")) {
          if (optionsIn(table) > 0 && nameOf(table).equals(nameOf(defined))) {
            refuse(
                defined,
                "Flink drops an OPTIONS hint after a name that WITH defines. Put it right after the"
                    + " table's name.");
          }
        }
      }
    }
  }

  private static List<String> nameOf(Object node) {
    return Reflection.read(SqlNodes.operandsOf(node).get(0), "names");
  }

  private static long optionsIn(Object node) {
    return SqlNodes.find(node, "SqlHint").stream()
        .filter(hint -> "OPTIONS".equalsIgnoreCase((String) Reflection.call(hint, "getName")))
        .count();
  }

  /** The hint may be meant for any table of the statement. The error names the nearest. */
  private void refuse(Object near, String message) {
    for (Object scope : List.of(near, statement)) {
      for (ContextResolvedTable table : tablesIn(scope)) {
        // A view without a text may read anything.
        if (table.getTable() instanceof CatalogView view
            ? textOf(view).isEmpty()
            : isThawTable(table)) {
          throw new InvalidInputException(message)
              .inTable(table.getIdentifier().toObjectPath().getFullName());
        }
      }
    }
  }

  /** The tables and views that a part of the statement names, also through views. */
  List<ContextResolvedTable> tablesIn(Object node) {
    Map<ObjectIdentifier, ContextResolvedTable> found = new LinkedHashMap<>();
    SqlNodes.find(node, "SqlIdentifier")
        .forEach(name -> add(Reflection.read(name, "names"), found));
    return List.copyOf(found.values());
  }

  private void add(List<String> parts, Map<ObjectIdentifier, ContextResolvedTable> found) {
    if (parts.size() > 3 || parts.stream().anyMatch(String::isBlank)) {
      return;
    }
    var name = session.qualifyIdentifier(UnresolvedIdentifier.of(parts));
    ContextResolvedTable table = session.getTable(name).orElse(null);
    if (table != null
        && found.putIfAbsent(name, table) == null
        && table.getTable() instanceof CatalogView view) {
      Tokens text = new Tokens(textOf(view).orElse(""));
      for (int i = 0; i < text.size(); i++) {
        // In this text, each table has a name of three parts.
        if (text.isName(i) && text.has(i + 1, ".") && text.has(i + 3, ".")) {
          text.seek(i);
          add(text.path("a table"), found);
        }
      }
    }
  }

  /** Empty for a view of the Table API that cannot be written as SQL. */
  static Optional<String> textOf(CatalogView view) {
    try {
      return Optional.of(view.getExpandedQuery());
    } catch (TableException e) {
      return Optional.empty();
    }
  }

  static boolean isThawTable(ContextResolvedTable table) {
    return "thaw".equals(table.getTable().getOptions().get("connector"))
        || table
            .getCatalog()
            .flatMap(Catalog::getFactory)
            .filter(factory -> factory.factoryIdentifier().equals("thaw"))
            .isPresent();
  }
}
