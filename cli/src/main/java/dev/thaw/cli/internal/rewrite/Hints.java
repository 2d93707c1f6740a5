package dev.thaw.cli.internal.rewrite;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Flink takes one hint comment on a table, and in it only the first {@code OPTIONS}. */
final class Hints {
  private Hints() {}

  /** Options that Flink would pass over without a word may name the branch to read or write. */
  static void refuseIgnored(Tokens statement) {
    for (int at = 1; at <= statement.size(); at++) {
      Tokens hints = new Tokens(String.join("\n", before(statement, at)));
      long count = IntStream.range(0, hints.size()).filter(i -> hints.has(i, "OPTIONS (")).count();
      if (count > 0 && statement.has(at - 1, "SELECT")) {
        throw new InvalidInputException(
            "Flink ignores an OPTIONS hint after SELECT. Put it right after the table's name.");
      } else if (count > 0
          && statement.has(at, "FOR SYSTEM_TIME AS OF")
          && !isColumn(statement, at + 4)) {
        throw new InvalidInputException(
            "Flink ignores an OPTIONS hint before this FOR SYSTEM_TIME AS OF. Write the time out,"
                + " as in AS OF '2024-01-15 11:30:00'.");
      } else if (count > 1) {
        throw new InvalidInputException(
            "Flink ignores all OPTIONS hints of a table but the first. Put the options in one.");
      }
    }
  }

  /** A time that is a column makes a temporal join, which keeps its hints. */
  private static boolean isColumn(Tokens statement, int at) {
    return statement.isName(at)
        && !Rewriter.CLOCKS.contains(statement.upper(at))
        && !statement.has(at + 1, "(")
        && !statement.isString(at + 1);
  }

  /** What the hints before a token hold. */
  static List<String> before(Tokens statement, int index) {
    return statement.gapBefore(index).stream()
        .filter(Hints::isHint)
        .map(hint -> hint.substring(3, hint.length() - 2))
        .toList();
  }

  static boolean isHint(String gap) {
    return gap.startsWith("/*+");
  }

  /** One comment with the user's hints and these options, or nothing. */
  static String with(List<String> hints, Map<String, String> options) {
    Tokens tokens = new Tokens(String.join("\n, ", hints));
    String pairs =
        options.entrySet().stream()
            .map(
                option ->
                    Tokens.quotedString(option.getKey())
                        + "="
                        + Tokens.quotedString(option.getValue()))
            .collect(Collectors.joining(", "));
    Patch patch = new Patch(tokens);
    boolean placed = options.isEmpty();
    for (int i = 0; i < tokens.size(); i++) {
      String token = tokens.text(i);
      if (!placed && tokens.has(i, "OPTIONS (")) {
        patch.append(i + 1, pairs + (tokens.has(i + 2, ")") ? "" : ", "));
        placed = true;
      } else if (tokens.has(i + 1, "=")
          && options.keySet().stream().map(Tokens::quotedString).anyMatch(token::equals)) {
        throw new InvalidInputException(
            "The option " + token + " says again what the FOR clause says. Leave one out.");
      }
    }
    String body =
        placed
            ? patch.toString()
            : " OPTIONS(" + pairs + ")" + (tokens.size() == 0 ? " " : "," + patch);
    return body.isEmpty() ? "" : " /*+" + body + "*/";
  }
}
