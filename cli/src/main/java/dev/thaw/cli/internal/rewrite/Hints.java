package dev.thaw.cli.internal.rewrite;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Flink takes one hint comment on a table, and in it only the first {@code OPTIONS}. */
final class Hints {
  private Hints() {}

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
