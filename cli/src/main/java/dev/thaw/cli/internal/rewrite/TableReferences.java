package dev.thaw.cli.internal.rewrite;

import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;

/** Finds the places in a statement where a table is named, as opposed to a column or an alias. */
final class TableReferences {
  /** TABLE after one of these defines a name, and does not read or write rows. */
  private static final Set<String> DDL =
      Set.of("CREATE", "TEMPORARY", "MATERIALIZED", "REPLACE", "ALTER", "DROP", "ANALYZE");

  /** The current clause within one pair of brackets. */
  private enum Clause {
    /** FROM names no table here, as in {@code EXTRACT(YEAR FROM ts)}. */
    NONE,
    SELECT,
    FROM
  }

  private final Tokens tokens;
  private final Deque<Clause> outer = new ArrayDeque<>();
  private Clause clause = Clause.NONE;
  private boolean sourceFollows;

  private TableReferences(Tokens tokens) {
    this.tokens = tokens;
  }

  static String rewrite(Tokens tokens, RewriteContext context) {
    Patch patch = new Patch(tokens);
    TableReferences finder = new TableReferences(tokens);
    while (!tokens.atEnd()) {
      int at = tokens.position();
      boolean isSource = finder.sourceFollows;
      if (tokens.isName(at)
          && (isSource ? !tokens.at("SELECT", "WITH") : finder.followsKeyword(at))) {
        new TableReference(tokens, patch, context).rewrite(isSource);
        finder.sourceFollows = false;
      } else {
        Version.refuseMisplaced(tokens);
        finder.advance(at);
        tokens.seek(at + 1);
      }
    }
    return patch.toString();
  }

  /** Whether the name here is that of a table that is written or described, and has no alias. */
  private boolean followsKeyword(int at) {
    return switch (tokens.upper(at - 1)) {
      case "INTO", "OVERWRITE" -> !tokens.has(at, "TABLE");
      case "DESCRIBE", "DESC", "UPDATE" -> at == 1;
      case "FROM" -> tokens.has(at - 2, "DELETE") || tokens.has(0, "SHOW COLUMNS");
      case "TABLE" -> !DDL.contains(tokens.upper(at - 2));
      default -> false;
    };
  }

  private void advance(int at) {
    boolean wasSource = sourceFollows;
    sourceFollows = false;
    switch (tokens.has(at - 1, ".") ? "" : tokens.upper(at)) {
      case "(", "[" -> {
        outer.push(clause);
        clause = wasSource ? Clause.FROM : Clause.NONE;
        sourceFollows = wasSource;
      }
      case ")", "]" -> clause = outer.isEmpty() ? Clause.NONE : outer.pop();
      case "SELECT" -> clause = Clause.SELECT;
      case "FROM" -> {
        sourceFollows = clause == Clause.SELECT && !tokens.has(at - 1, "DISTINCT");
        clause = sourceFollows ? Clause.FROM : clause;
      }
      case "JOIN" -> sourceFollows = true;
      case "USING" -> sourceFollows = tokens.has(0, "MERGE") && outer.isEmpty();
      case "," -> sourceFollows = clause == Clause.FROM;
      case "WITH" -> clause = wasSource ? Clause.NONE : clause;
      case "WHERE",
          "GROUP",
          "HAVING",
          "WINDOW",
          "QUALIFY",
          "ORDER",
          "LIMIT",
          "UNION",
          "INTERSECT",
          "EXCEPT",
          ";" ->
          clause = clause == Clause.FROM ? Clause.NONE : clause;
      default -> {}
    }
  }
}
