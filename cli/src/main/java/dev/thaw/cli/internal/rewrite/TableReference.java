package dev.thaw.cli.internal.rewrite;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Rewrites one table's name with what follows it: a metadata table, a version, a range of changes.
 */
record TableReference(Tokens tokens, Patch patch, RewriteContext scope) {
  private static final Pattern SUFFIX =
      Pattern.compile(
          "(?s)(?i:snapshots|history|refs|metadata|files|manifests|partitions|changes)|((branch|tag|snapshot_id|at_timestamp)_.+)");

  private static final Set<String> NO_ALIAS =
      Set.of(
          "WHERE",
          "GROUP",
          "HAVING",
          "WINDOW",
          "QUALIFY",
          "ORDER",
          "LIMIT",
          "OFFSET",
          "FETCH",
          "UNION",
          "INTERSECT",
          "EXCEPT",
          "MINUS",
          "JOIN",
          "INNER",
          "LEFT",
          "RIGHT",
          "FULL",
          "CROSS",
          "OUTER",
          "NATURAL",
          "ON",
          "USING",
          "TABLESAMPLE");

  /** These come before the alias. */
  private static final Set<String> BEFORE_ALIAS = Set.of("FOR", "MATCH_RECOGNIZE");

  /** A source may have a version and an alias. */
  void rewrite(boolean isSource) {
    int start = tokens.position();
    List<String> path = tokens.path("a table's name");
    int nameEnd = tokens.position();
    String last = path.get(path.size() - 1);
    String suffix =
        hasSuffix(path) ? (last.contains("_") ? last : last.toLowerCase(Locale.ROOT)) : "";
    List<String> name = suffix.isEmpty() ? path : path.subList(0, path.size() - 1);
    List<String> table = scope.qualified(name);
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

  /** Returns the suffix of the table that shows the version. */
  private String readVersion(List<String> table, String suffix, Map<String, String> options) {
    if (tokens.accept("FOR STREAM")) {
      tokens.expect("BETWEEN");
      Version from = Version.read(tokens, scope, table);
      tokens.expect("AND");
      Version to = Version.read(tokens, scope, table);
      if (!scope.isThaws(table) || !(suffix.isEmpty() || suffix.equals("changes"))) {
        throw new InvalidInputException(
            "FOR STREAM BETWEEN needs a table of a Thaw catalog, not a temporary or metadata"
                + " table.");
      }
      options.put(from.boundOption("start"), from.value());
      options.put(to.boundOption("end"), to.value());
      return "changes";
    }
    Version version = Version.readAsOf(tokens, scope, table, !suffix.isEmpty());
    if (version == null) {
      return suffix;
    } else if (suffix.isEmpty()
        && scope.isThaws(table)
        && !table.get(table.size() - 1).contains("$")) {
      // Only by a name can Flink learn the columns that the table had then.
      return version.suffix();
    } else if (suffix.contains("_")) {
      throw new InvalidInputException(
          "'" + suffix + "' names a version already. Leave out either that or AS OF.");
    }
    options.put(version.option(), version.value());
    return suffix;
  }

  /** A table that is really named so comes first. */
  private boolean hasSuffix(List<String> path) {
    if (path.size() < 2
        || path.size() > 4
        || !SUFFIX.matcher(path.get(path.size() - 1)).matches()) {
      return false;
    }
    List<String> table = scope.qualified(path.subList(0, path.size() - 1));
    boolean namesNothingElse =
        path.size() == 4 || (path.size() == 3 && !scope.isCatalog(path.get(0)));
    return scope.isThaws(table)
        && (namesNothingElse || (!scope.exists(scope.qualified(path)) && scope.exists(table)));
  }

  private boolean aliasMayFollow() {
    String next = tokens.upper(tokens.position());
    return BEFORE_ALIAS.contains(next)
        || (tokens.isName(tokens.position()) && !NO_ALIAS.contains(next));
  }
}
