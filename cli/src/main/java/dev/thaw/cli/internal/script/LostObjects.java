package dev.thaw.cli.internal.script;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds back the failures of session statements that are run again. A temporary view or a USE may
 * name what the script went on to drop, and that matters only if a statement still needs it.
 */
final class LostObjects {
  private final Map<String, Exception> byName = new HashMap<>();
  private @Nullable Exception database;

  /** Returns false if the failure cannot wait. */
  boolean add(String sql, Effect effect, Exception failure) {
    if (effect.object() != null) {
      byName.put(Fingerprints.key(effect.object().name()), failure);
      return true;
    }
    Tokens tokens = new Tokens(sql);
    boolean usesDatabase = tokens.at("USE") && tokens.size() == 2;
    database = usesDatabase ? failure : database;
    return usesDatabase;
  }

  /**
   * Takes in a session statement that is about to run, and fails if it needs what is lost. Returns
   * false if it only drops a lost object.
   */
  boolean admits(String sql, Effect effect) {
    Tokens tokens = new Tokens(sql);
    if (effect.object() != null) {
      if (byName.remove(Fingerprints.key(effect.object().name())) != null && tokens.at("DROP")) {
        return false;
      }
      check(sql);
    } else if (effect.kind() == Effect.Kind.NAMESPACE && tokens.at("USE")) {
      database = null;
    }
    return true;
  }

  void check(String sql) {
    Exception failure = database;
    for (String name : Fingerprints.namesIn(sql)) {
      failure = byName.getOrDefault(name, failure);
    }
    if (failure != null) {
      throw new InvalidInputException(
          "It needs an earlier statement of the script, which now fails: " + failure.getMessage(),
          failure);
    }
  }
}
