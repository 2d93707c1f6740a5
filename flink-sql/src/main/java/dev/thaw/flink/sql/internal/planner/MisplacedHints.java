package dev.thaw.flink.sql.internal.planner;

import dev.thaw.error.InvalidInputException;
import java.util.List;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.UnresolvedIdentifier;

/**
 * Refuses a statement on a Thaw table that has an {@code OPTIONS} hint which Flink would discard.
 */
final class MisplacedHints {
  private MisplacedHints() {}

  static void refuse(Object statement, CatalogManager session) {
    if (optionsIn(statement) == 0) {
      return;
    }
    for (Object select : SqlNodes.find(statement, "SqlSelect")) {
      if (optionsIn(Members.call(select, "getHints")) > 0) {
        refuseIn(
            select,
            session,
            "Flink drops an OPTIONS hint after SELECT. Put it right after the table's name.");
      }
    }
    for (Object table : SqlNodes.find(statement, "SqlTableRef")) {
      if (optionsIn(table) > 1) {
        refuseIn(table, session, "Flink drops a second OPTIONS hint. Put all options into one.");
      }
    }
    for (Object snapshot : SqlNodes.find(statement, "SqlSnapshot")) {
      Object table = Members.call(snapshot, "getTableRef");
      // The time of a temporal join is a column, and there the hint is kept.
      if (optionsIn(table) > 0 && !SqlNodes.is(Members.call(snapshot, "getPeriod"), "IDENTIFIER")) {
        refuseIn(table, session, DroppedHint.BEFORE_A_TIME);
      }
    }
  }

  private static long optionsIn(Object node) {
    return SqlNodes.find(node, "SqlHint").stream()
        .filter(hint -> "OPTIONS".equalsIgnoreCase((String) Members.call(hint, "getName")))
        .count();
  }

  private static void refuseIn(Object node, CatalogManager session, String message) {
    for (Object identifier : SqlNodes.find(node, "SqlIdentifier")) {
      List<String> parts = Members.read(identifier, "names");
      if (parts.size() <= 3 && parts.stream().noneMatch(String::isBlank)) {
        var name = session.qualifyIdentifier(UnresolvedIdentifier.of(parts));
        if (session.getTable(name).filter(MisplacedHints::isThaws).isPresent()) {
          throw new InvalidInputException(message)
              .inTable(name.getDatabaseName() + "." + name.getObjectName());
        }
      }
    }
  }

  static boolean isThaws(ContextResolvedTable table) {
    return "thaw".equals(table.getTable().getOptions().get("connector"))
        || table
            .getCatalog()
            .flatMap(Catalog::getFactory)
            .filter(factory -> factory.factoryIdentifier().equals("thaw"))
            .isPresent();
  }
}
