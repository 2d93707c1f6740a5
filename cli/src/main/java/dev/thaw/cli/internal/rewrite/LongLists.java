package dev.thaw.cli.internal.rewrite;

import dev.thaw.flink.sql.function.InList;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Turns {@code x IN (1, 2, ...)} with many literals into a call of {@link InList}. Flink's planner
 * expands such a list into comparisons, and needs minutes to simplify thousands of them.
 */
public record LongLists(Tokens tokens, Patch patch) {
  /** The function's name in the session. See {@link InList} for why it has no underscore. */
  public static final String FUNCTION = "thawInList";

  /** The tokens that may come right before the value that an {@code IN} tests. */
  private static final Pattern BEFORE_VALUE =
      Pattern.compile(
          "[(\\[,=<>]|SELECT|DISTINCT|ALL|WHERE|HAVING|QUALIFY|ON|BY"
              + "|AND|OR|NOT|CASE|WHEN|THEN|ELSE|AS");

  /** Rewrites the lists that have at least this many literals. */
  public static String rewrite(String sql, int minLiterals) {
    Tokens tokens = new Tokens(sql);
    LongLists lists = new LongLists(tokens, new Patch(tokens));
    for (int i = firstTransient(tokens); i < tokens.size(); i++) {
      if (tokens.has(i, "IN (")) {
        lists.rewriteAt(i, minLiterals);
      }
    }
    return lists.patch.toString();
  }

  /**
   * Returns the first token that may be rewritten. The function exists only in this session, so it
   * must not appear in anything stored, such as a computed column or a compiled plan.
   */
  private static int firstTransient(Tokens tokens) {
    if (!Set.of("CREATE", "ALTER", "COMPILE").contains(tokens.upper(0))) {
      return 0;
    }
    int query = 0;
    while (query < tokens.size() && !tokens.has(query, "SELECT")) {
      query++;
    }
    return tokens.has(0, "CREATE TABLE", "CREATE TEMPORARY VIEW") ? query : tokens.size();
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
    // A value that equals no other literal may still equal the NULL.
    String close = hasNull ? ") OR CAST(NULL AS BOOLEAN)))" : ")))";
    patch.replace(
        operator, end + 1, ", " + Tokens.quotedString(String.join(",", literals)) + close);
  }

  /** Returns the index after a literal, or {@code start} if no literal starts there. */
  private int afterLiteral(int start) {
    if (tokens.isString(start) || tokens.has(start, "NULL")) {
      return start + 1;
    } else if (tokens.has(start, "DATE", "TIME", "TIMESTAMP", "X")) {
      return tokens.isString(start + 1) ? start + 2 : start;
    }
    int digits = tokens.has(start, "-", "+") ? start + 1 : start;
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
      } else if (BEFORE_VALUE.matcher(word).matches()) {
        return i + 1;
      }
    }
    return operator;
  }
}
