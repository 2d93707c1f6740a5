package dev.thaw.cli.internal.input.sql;

import static dev.thaw.flink.sql.internal.syntax.Tokens.unquote;

import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * Describes the outermost level of a query, from the SQL that Flink expands it to. An unrecognised
 * query has no table and no columns, which makes the checks on files stricter.
 *
 * @param combinesRows whether it is an aggregation or a join, whose rows have no order
 * @param table the one table or view that it selects from
 * @param columns for each field of the result, the column that it copies, or else ""
 * @param filters whether the result may lack some of the table's rows, or depend on other rows
 * @param names null unless each row of the result comes from one row of the table alone
 */
record QueryShape(
    boolean combinesRows,
    @Nullable ObjectIdentifier table,
    List<String> columns,
    boolean filters,
    @Nullable Names names) {
  static final QueryShape UNKNOWN = new QueryShape(false, null, List.of(), true, null);

  /** The names that each field of the result and the WHERE clause mention. */
  record Names(List<Set<String>> inFields, Set<String> inFilter) {}

  /** Stands for a SELECT in brackets. */
  private static final String SUBQUERY = "SUBQUERY";

  private static final Set<String> USES_OTHER_ROWS =
      Set.of(
          SUBQUERY, "DISTINCT", "OVER", "HAVING", "QUALIFY", "ORDER", "LIMIT", "FETCH", "OFFSET");

  /** Joins that take the rows of one side in their order. */
  private static final Set<String> ORDERED_JOINS = Set.of("SYSTEM_TIME", "UNNEST", "LATERAL");

  private static final String NAME = "(`(?:[^`]|``)++`)";
  private static final Pattern ANY_NAME = Pattern.compile(NAME);
  private static final Pattern SELECT =
      Pattern.compile(
          "SELECT (.*) FROM %1$s \\. %1$s \\. %1$s(?: AS %1$s)?( WHERE .*)?".formatted(NAME));
  private static final Pattern COLUMN =
      Pattern.compile("%1$s \\. %1$s(?: AS %1$s)?".formatted(NAME));

  static QueryShape of(String expandedSql) {
    List<String> tokens = outermostTokens(expandedSql);
    if (tokens.stream().filter("SELECT"::equals).count() != 1 || tokens.contains("UNION")) {
      return UNKNOWN;
    } else if (tokens.contains("GROUP")
        || (tokens.contains("JOIN") && Collections.disjoint(tokens, ORDERED_JOINS))) {
      return new QueryShape(true, null, List.of(), true, null);
    }
    Matcher select = SELECT.matcher(String.join(" ", tokens));
    if (!select.matches() || tokens.stream().anyMatch(token -> token.contains(" , "))) {
      return UNKNOWN;
    }
    List<String> columns = new ArrayList<>();
    List<Set<String>> inFields = new ArrayList<>();
    for (String item : select.group(1).split(" , ", -1)) {
      Matcher column = COLUMN.matcher(item);
      columns.add(column.matches() ? unquote(column.group(2)) : "");
      inFields.add(namesIn(item));
    }
    String where = Objects.requireNonNullElse(select.group(6), "");
    return new QueryShape(
        false,
        ObjectIdentifier.of(
            unquote(select.group(2)), unquote(select.group(3)), unquote(select.group(4))),
        columns,
        !where.isEmpty() || tokens.contains(SUBQUERY),
        Collections.disjoint(tokens, USES_OTHER_ROWS) ? new Names(inFields, namesIn(where)) : null);
  }

  private static Set<String> namesIn(String sql) {
    return ANY_NAME
        .matcher(sql)
        .results()
        .map(name -> unquote(name.group()))
        .collect(Collectors.toSet());
  }

  /** Returns the tokens outside brackets and the names inside them. Strings become empty. */
  private static List<String> outermostTokens(String sql) {
    List<String> tokens = new ArrayList<>();
    int depth = 0;
    Tokens all = new Tokens(sql);
    for (int i = 0; i < all.size(); i++) {
      String token = all.text(i);
      if (token.equals(")") || token.equals("]")) {
        depth--;
      }
      if (depth == 0 || token.startsWith("`")) {
        tokens.add(all.isString(i) ? "''" : token);
      } else if (token.equals("SELECT")) {
        tokens.add(SUBQUERY);
      }
      if (token.equals("(") || token.equals("[")) {
        depth++;
      }
    }
    return tokens;
  }
}
