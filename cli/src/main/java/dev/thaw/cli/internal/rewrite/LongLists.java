package dev.thaw.cli.internal.rewrite;

import dev.thaw.flink.sql.function.InList;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Turns {@code x IN (1, 2, ...)} with many literals into a call of {@link InList}. Flink's planner
 * expands such a list into comparisons, and needs minutes to simplify thousands of them.
 */
public final class LongLists {
  /** The function's name in the session. See {@link InList} for why it has no underscore. */
  public static final String FUNCTION = "thawInList";

  /** What may stand right before the value that an {@code IN} tests. */
  private static final Set<String> BEFORE_VALUE =
      Set.of(
          "",
          "(",
          "[",
          ",",
          "=",
          "<",
          ">",
          "SELECT",
          "DISTINCT",
          "ALL",
          "WHERE",
          "HAVING",
          "QUALIFY",
          "ON",
          "BY",
          "AND",
          "OR",
          "NOT",
          "CASE",
          "WHEN",
          "THEN",
          "ELSE",
          "AS");

  private final Tokens tokens;
  private final Patch patch;

  private LongLists(Tokens tokens) {
    this.tokens = tokens;
    this.patch = new Patch(tokens);
  }

  /** Rewrites the lists that have at least this many literals. */
  public static String rewrite(String sql, int minLiterals) {
    Tokens tokens = new Tokens(sql);
    LongLists lists = new LongLists(tokens);
    for (int i = firstTransient(tokens); i < tokens.size(); i++) {
      if (tokens.has(i, "IN (")) {
        lists.rewriteAt(i, minLiterals);
      }
    }
    return lists.patch.toString();
  }

  /**
   * Where the part of a statement starts that is not stored beyond the session, as a computed
   * column or a compiled plan is.
   */
  private static int firstTransient(Tokens tokens) {
    if (!Set.of("CREATE", "ALTER", "COMPILE").contains(tokens.upper(0))) {
      return 0;
    }
    int query = 0;
    while (query < tokens.size() && !tokens.has(query, "SELECT")) {
      query++;
    }
    return tokens.has(0, "CREATE TABLE") || tokens.has(0, "CREATE TEMPORARY VIEW")
        ? query
        : tokens.size();
  }

  private void rewriteAt(int in, int minLiterals) {
    List<String> literals = new ArrayList<>();
    boolean hasNull = false;
    int end = in + 1;
    do {
      int start = end + 1;
      end = afterLiteral(start);
      if (end == start) {
        return;
      } else if (tokens.has(start, "NULL")) {
        hasNull = true;
      } else {
        literals.add(tokens.text(start, end));
      }
    } while (tokens.has(end, ","));
    boolean negated = tokens.has(in - 1, "NOT");
    int operator = negated ? in - 1 : in;
    int value = startOfValue(operator);
    if (literals.size() < minLiterals || !tokens.has(end, ")") || value == operator) {
      return;
    }
    patch.prepend(value, (negated ? " (NOT (" : " ((") + FUNCTION + "(");
    patch.replace(
        operator,
        end + 1,
        ", "
            + Tokens.quotedString(String.join(",", literals))
            // A value that equals no other literal may still equal the NULL.
            + (hasNull ? ") OR CAST(NULL AS BOOLEAN)))" : ")))"));
  }

  /** The same index if no literal starts there. */
  private int afterLiteral(int start) {
    if (tokens.isString(start) || tokens.has(start, "NULL")) {
      return start + 1;
    } else if (Set.of("DATE", "TIME", "TIMESTAMP", "X").contains(tokens.upper(start))) {
      return tokens.isString(start + 1) ? start + 2 : start;
    }
    int digits = tokens.has(start, "-") || tokens.has(start, "+") ? start + 1 : start;
    if (!tokens.isNumber(digits)) {
      return start;
    }
    return tokens.has(digits + 1, ".") && tokens.isNumber(digits + 2) ? digits + 3 : digits + 1;
  }

  /** Walks back from the operator, over whole brackets and {@code CASE} expressions. */
  private int startOfValue(int operator) {
    int depth = 0;
    for (int i = operator - 1; i >= 0; i--) {
      String word = tokens.has(i - 1, ".") && tokens.isName(i) ? "a field" : tokens.upper(i);
      if (word.equals(")") || word.equals("]") || word.equals("END")) {
        depth++;
      } else if (depth > 0) {
        depth -= word.equals("(") || word.equals("[") || word.equals("CASE") ? 1 : 0;
      } else if (BEFORE_VALUE.contains(word)) {
        return i + 1;
      }
    }
    return operator;
  }
}
