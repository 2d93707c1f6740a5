package dev.thaw.flink.sql.internal.planner;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.metadata.History;
import dev.thaw.internal.metadata.StoredSnapshot;
import java.util.List;
import java.util.Optional;

/**
 * Flink drops the {@code OPTIONS} hint of a table that has {@code FOR SYSTEM_TIME AS OF}. Without
 * an alias, it makes exactly the same calls to a connector with and without the hint. So the clause
 * is refused where a dropped {@code branch} would hide that branch's own commits.
 */
public final class DroppedHint {
  private static final String WAY_OUT =
      " Give the time as the option 'as-of-timestamp' in the hint, or name the branch, as in"
          + " `t$branch_main` FOR SYSTEM_TIME AS OF TIMESTAMP '...'.";

  private static final String CONVERTER = "org.apache.calcite.sql2rel.SqlToRelConverter";
  // An alias adds the third convertFrom. With an alias, only a hint makes Flink keep the time.
  private static final String HINTED_AND_ALIASED =
      "convertIdentifier convertTemporalTable convertFrom convertFrom convertFrom ";

  private DroppedHint() {}

  /** For each look-up of a table at a time. With an alias, the callers show the hint. */
  public static void checkCallers(CallStack callers) {
    callers.requireMethods(
        CONVERTER,
        List.of("convertIdentifier", "convertTemporalTable", "convertFrom"),
        "whether FOR SYSTEM_TIME AS OF has lost a hint");
    if (callers.methodsOf(CONVERTER).startsWith(HINTED_AND_ALIASED)) {
      throw new UnsupportedFeatureException(
          "Flink drops an OPTIONS hint before FOR SYSTEM_TIME AS OF." + WAY_OUT);
    }
  }

  /** For a time on a table whose name does not say which branch is meant. */
  public static void checkBranches(History history, long millis) {
    for (String name : history.refs().keySet()) {
      if (!name.equals(History.MAIN)
          && history.refs().get(name).isBranch()
          && hadOwnCommit(history, name, millis)) {
        throw new UnsupportedFeatureException(
            "Its branch '"
                + name
                + "' had commits of its own at that time. Flink drops an OPTIONS hint before FOR"
                + " SYSTEM_TIME AS OF, so Thaw cannot tell which branch is meant."
                + WAY_OUT);
      }
    }
  }

  private static boolean hadOwnCommit(History history, String branch, long millis) {
    Optional<StoredSnapshot> then =
        history.ancestry(history.ref(branch)).stream()
            .filter(snapshot -> snapshot.timestampMillis() <= millis)
            .findFirst();
    StoredSnapshot current = history.current();
    List<StoredSnapshot> main = current == null ? List.of() : history.ancestry(current);
    return then.isPresent() && !main.contains(then.get());
  }
}
