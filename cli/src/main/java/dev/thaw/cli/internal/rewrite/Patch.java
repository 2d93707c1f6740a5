package dev.thaw.cli.internal.rewrite;

import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Replaces tokens of a statement. Spaces and comments are kept, so line numbers stay the same. */
final class Patch {
  private final Tokens tokens;
  private final Map<Integer, String> replaced = new HashMap<>();
  private final Set<Integer> withoutHints = new HashSet<>();

  Patch(Tokens tokens) {
    this.tokens = tokens;
  }

  /** Replaces the tokens up to {@code to}, exclusive. */
  void replace(int from, int to, String text) {
    for (int i = from; i < to; i++) {
      replaced.put(i, i == from ? text : "");
    }
  }

  void prepend(int index, String text) {
    replaced.put(index, text + textOf(index));
  }

  void append(int index, String text) {
    replaced.put(index, textOf(index) + text);
  }

  /** Removes the hints before a token, and returns their contents. */
  List<String> takeHintsBefore(int index) {
    withoutHints.add(index);
    return Hints.before(tokens, index);
  }

  private String textOf(int index) {
    return replaced.getOrDefault(index, tokens.text(index));
  }

  @Override
  public String toString() {
    StringBuilder sql = new StringBuilder();
    for (int i = 0; i <= tokens.size(); i++) {
      for (String gap : tokens.gapBefore(i)) {
        sql.append(withoutHints.contains(i) && Hints.isHint(gap) ? " " : gap);
      }
      sql.append(textOf(i));
    }
    return sql.toString();
  }
}
