package dev.thaw.cli.internal.input.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * What the outermost level of a query does, from the SQL that Flink expands it to. A query that is
 * not recognised has no table and no columns, which makes the checks on files stricter.
 *
 * @param combinesRows whether it is an aggregation or a join, whose rows have no order
 * @param table the one table or view that it selects from
 * @param columns for each field of the result, the column that it copies, or else ""
 */
record QueryShape(
    boolean combinesRows, @Nullable ObjectIdentifier table, List<String> columns, boolean filters) {
  static final QueryShape UNKNOWN = new QueryShape(false, null, List.of(), true);

  private static final String NAME = "`([^`]+)`";
  private static final Pattern TOKEN =
      Pattern.compile("'[^']*'|`[^`]*`|/\\*.*?\\*/|\\w+|\\S", Pattern.DOTALL);
  private static final Pattern SELECT =
      Pattern.compile(
          "SELECT (.*) FROM %1$s \\. %1$s \\. %1$s(?: AS `[^`]+`)?( WHERE .*)?".formatted(NAME));
  private static final Pattern COLUMN =
      Pattern.compile("`[^`]+` \\. %s(?: AS `[^`]+`)?".formatted(NAME));

  static QueryShape of(String expandedSql) {
    List<String> tokens = outermostTokens(expandedSql);
    if (tokens.stream().filter("SELECT"::equals).count() != 1 || tokens.contains("UNION")) {
      return UNKNOWN;
    } else if (tokens.contains("GROUP") || tokens.contains("JOIN")) {
      return new QueryShape(true, null, List.of(), true);
    }
    Matcher select = SELECT.matcher(String.join(" ", tokens));
    if (!select.matches() || tokens.stream().anyMatch(token -> token.contains(" , "))) {
      return UNKNOWN;
    }
    List<String> columns = new ArrayList<>();
    for (String item : select.group(1).split(" , ", -1)) {
      Matcher column = COLUMN.matcher(item);
      columns.add(column.matches() ? column.group(1) : "");
    }
    return new QueryShape(
        false,
        ObjectIdentifier.of(select.group(2), select.group(3), select.group(4)),
        columns,
        select.group(5) != null);
  }

  /** Without hints, the text of strings, and what is inside brackets. */
  private static List<String> outermostTokens(String sql) {
    List<String> tokens = new ArrayList<>();
    int depth = 0;
    for (Matcher matcher = TOKEN.matcher(sql); matcher.find(); ) {
      String token = matcher.group();
      if (token.equals(")") || token.equals("]")) {
        depth--;
      }
      if (depth == 0 && !token.startsWith("/*")) {
        tokens.add(token.startsWith("'") ? "''" : token);
      }
      if (token.equals("(") || token.equals("[")) {
        depth++;
      }
    }
    return tokens;
  }
}
