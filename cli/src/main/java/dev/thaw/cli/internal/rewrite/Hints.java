package dev.thaw.cli.internal.rewrite;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Checks and merges hints. Flink reads one hint comment per table, and only its first OPTIONS. */
final class Hints {
  private Hints() {}

  /** Refuses options that Flink would silently ignore, since they may name the branch to use. */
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

  /** If the time is a column, this is a temporal join, and Flink keeps its hints. */
  private static boolean isColumn(Tokens statement, int at) {
    return statement.isName(at)
        && !Rewriter.CLOCKS.contains(statement.upper(at))
        && !statement.has(at + 1, "(")
        && !statement.isString(at + 1);
  }

  /** Returns the contents of the hints before a token. */
  static List<String> before(Tokens statement, int index) {
    return statement.gapBefore(index).stream()
        .filter(Hints::isHint)
        .map(hint -> hint.substring(3, hint.length() - 2))
        .toList();
  }

  static boolean isHint(String gap) {
    return gap.startsWith("/*+");
  }

  /** Merges the user's hints and these options into one comment, which is empty if both are. */
  static String with(List<String> hints, Map<String, String> options) {
    Tokens tokens = new Tokens(String.join("\n, ", hints));
    StringJoiner pairs = new StringJoiner(", ");
    options.forEach(
        (key, value) -> pairs.add(Tokens.quotedString(key) + "=" + Tokens.quotedString(value)));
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
