package dev.thaw.cli.internal.rewrite;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Finds the places in a statement where a table is named, as opposed to a column or an alias. It
 * rewrites the name and what follows it: a metadata table, a version or a range of changes.
 */
final class TableReferences {
  /** TABLE after one of these defines a name, and does not read or write rows. */
  private static final Set<String> DDL =
      Set.of("CREATE", "TEMPORARY", "MATERIALIZED", "REPLACE", "ALTER", "DROP", "ANALYZE");

  private static final Pattern SUFFIX =
      Pattern.compile(
          "(?s)(?i:%s)|(branch|tag|snapshot_id|at_timestamp)_.+"
              .formatted(String.join("|", Rewriter.METADATA_TABLES)));

  private static final Pattern NO_ALIAS =
      Pattern.compile(
          "WHERE|GROUP|HAVING|WINDOW|QUALIFY|ORDER|LIMIT|OFFSET|FETCH|UNION|INTERSECT|EXCEPT|MINUS"
              + "|JOIN|INNER|LEFT|RIGHT|FULL|CROSS|OUTER|NATURAL|ON|USING|TABLESAMPLE");

  /** These come before the alias. */
  private static final Set<String> BEFORE_ALIAS = Set.of("FOR", "MATCH_RECOGNIZE");

  /** The current clause within one pair of brackets. */
  private enum Clause {
    /** FROM names no table here, as in {@code EXTRACT(YEAR FROM ts)}. */
    NONE,
    SELECT,
    FROM
  }

  private final Tokens tokens;
  private final Patch patch;
  private final RewriteContext context;
  private final Deque<Clause> outer = new ArrayDeque<>();
  private Clause clause = Clause.NONE;
  private boolean sourceFollows;

  TableReferences(Tokens tokens, RewriteContext context) {
    this.tokens = tokens;
    this.patch = new Patch(tokens);
    this.context = context;
  }

  String rewrite() {
    while (!tokens.atEnd()) {
      int at = tokens.position();
      if (tokens.isName(at)
          && (sourceFollows ? !tokens.at("SELECT", "WITH") : followsKeyword(at))) {
        rewriteName(sourceFollows);
        sourceFollows = false;
      } else {
        Version.refuseMisplaced(tokens);
        advance(at);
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

  /** {@code isSource} is true for a table that is read, which may have a version and an alias. */
  private void rewriteName(boolean isSource) {
    int start = tokens.position();
    List<String> path = tokens.path("a table's name");
    int nameEnd = tokens.position();
    String last = path.get(path.size() - 1);
    String suffix =
        hasSuffix(path) ? (last.contains("_") ? last : last.toLowerCase(Locale.ROOT)) : "";
    List<String> name = suffix.isEmpty() ? path : path.subList(0, path.size() - 1);
    List<String> table = context.qualified(name);
    Map<String, String> options = new LinkedHashMap<>();
    if (isSource) {
      suffix = readVersion(table, suffix, options);
    }
    if (suffix.isEmpty() && options.isEmpty()) {
      return;
    }

    int end = tokens.position();
    List<String> hints =
        IntStream.rangeClosed(nameEnd, end)
            .boxed()
            .flatMap(index -> patch.takeHintsBefore(index).stream())
            .toList();
    String renamed =
        Tokens.quotedName(name.get(name.size() - 1) + (suffix.isEmpty() ? "" : "$" + suffix));
    // Columns may be qualified with the name as it was written.
    String alias = isSource && !aliasMayFollow() ? " AS " + Tokens.quotedName(last) : "";
    patch.replace(
        start + 2 * (name.size() - 1), end, renamed + Hints.with(hints, options) + alias + " ");
  }

  /** Consumes a version or range, and returns the suffix of the table that holds it. */
  private String readVersion(List<String> table, String suffix, Map<String, String> options) {
    if (tokens.accept("FOR STREAM")) {
      tokens.expect("BETWEEN");
      Version from = Version.read(tokens, context, table);
      tokens.expect("AND");
      Version to = Version.read(tokens, context, table);
      if (!context.isInThawCatalog(table) || !(suffix.isEmpty() || suffix.equals("changes"))) {
        throw new InvalidInputException(
            "FOR STREAM BETWEEN needs a table of a Thaw catalog, not a temporary or metadata"
                + " table.");
      }
      options.put("start-" + from.rangeOption(), from.value());
      options.put("end-" + to.rangeOption(), to.value());
      return "changes";
    }
    Version version = Version.readAsOf(tokens, context, table, !suffix.isEmpty());
    if (version == null) {
      return suffix;
    } else if (suffix.isEmpty()
        && context.isInThawCatalog(table)
        && !table.get(table.size() - 1).contains("$")) {
      // The version goes into the name, since a hint cannot change the columns that Flink sees.
      return version.suffix();
    } else if (suffix.contains("_")) {
      throw new InvalidInputException(
          "'" + suffix + "' names a version already. Leave out either that or AS OF.");
    }
    options.put(version.option(), version.value());
    return suffix;
  }

  /** Whether the last part is a suffix. An existing table with that name takes precedence. */
  private boolean hasSuffix(List<String> path) {
    if (path.size() < 2
        || path.size() > 4
        || !SUFFIX.matcher(path.get(path.size() - 1)).matches()) {
      return false;
    }
    List<String> table = context.qualified(path.subList(0, path.size() - 1));
    boolean namesNothingElse =
        path.size() == 4 || (path.size() == 3 && !context.isCatalog(path.get(0)));
    return context.isInThawCatalog(table)
        && (namesNothingElse
            || (!context.exists(context.qualified(path)) && context.exists(table)));
  }

  private boolean aliasMayFollow() {
    String next = tokens.upper(tokens.position());
    return BEFORE_ALIAS.contains(next)
        || (tokens.isName(tokens.position()) && !NO_ALIAS.matcher(next).matches());
  }
}
