package dev.thaw.flink.sql.internal.planner;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import java.util.List;
import java.util.Optional;

/**
 * Flink drops the {@code OPTIONS} hint of a table that has {@code FOR SYSTEM_TIME AS OF}. {@link
 * MisplacedHints} refuses that in a statement. It does not see the stored text of a view, which
 * another session may have created, so there the clause is refused if a dropped {@code branch}
 * could change the rows.
 */
public final class DroppedHint {
  private static final String WAY_OUT =
      " Give the time as the option 'as-of-timestamp' in the hint, or name the branch, as in"
          + " `t$branch_main` FOR SYSTEM_TIME AS OF TIMESTAMP '...'.";

  static final String BEFORE_A_TIME =
      "Flink drops an OPTIONS hint before FOR SYSTEM_TIME AS OF." + WAY_OUT;

  static final String CONVERTER = "org.apache.calcite.sql2rel.SqlToRelConverter";
  // An alias adds the third convertFrom. With an alias, only a hint makes Flink keep the time.
  private static final String HINTED_AND_ALIASED =
      "convertIdentifier convertTemporalTable convertFrom convertFrom convertFrom ";

  private DroppedHint() {}

  /** Refuses a table with a hint, a time and an alias, which the call stack reveals. */
  public static void checkCallers(CallStack callers) {
    callers.requireMethods(
        CONVERTER,
        List.of("convertIdentifier", "convertTemporalTable", "convertFrom"),
        "whether FOR SYSTEM_TIME AS OF has lost a hint");
    if (callers.methodsOf(CONVERTER).startsWith(HINTED_AND_ALIASED)) {
      throw new UnsupportedFeatureException(BEFORE_A_TIME);
    }
  }

  /** Refuses a scan in a logical plan that shows a hint which Flink has not applied. */
  static void checkScan(Object scan, String table) {
    List<Object> hints =
        RelNodes.list(scan, "getHints").stream()
            .filter(hint -> "OPTIONS".equalsIgnoreCase(Reflection.read(hint, "hintName")))
            .toList();
    if (hints.size() > 1
        || (hints.size() == 1
            && !Reflection.<List<?>>read(hints.get(0), "inheritPath").isEmpty())) {
      throw new UnsupportedFeatureException(
              "Flink drops an OPTIONS hint after SELECT, and a second one. Put all options into one"
                  + " hint, right after the table's name.")
          .inTable(table);
    }
  }

  /** Whether Flink is converting a clause whose text {@link MisplacedHints} has not checked. */
  public static boolean mayBeUnseen(CallStack callers) {
    return callers.has(CONVERTER, "convertTemporalTable")
        && (!ParsedStatements.haveShown(callers)
            || callers.frames().stream().anyMatch(frame -> frame.name().equals("expandView")));
  }

  /** Refuses a time at which any branch differed from main. */
  public static void checkBranches(History history, long millis) {
    for (String name : history.refs().keySet()) {
      if (history.isBranch(name)
          && !headAt(history, name, millis).equals(headAt(history, History.MAIN, millis))) {
        throw new UnsupportedFeatureException(
            "Its branch '"
                + name
                + "' differed from main at that time. Flink drops an OPTIONS hint before FOR"
                + " SYSTEM_TIME AS OF, so Thaw cannot tell which branch is meant."
                + WAY_OUT);
      }
    }
  }

  /** If that snapshot has expired, this is the oldest ancestor, up to which two branches agree. */
  private static Optional<Long> headAt(History history, String branch, long millis) {
    StoredSnapshot head = history.head(branch);
    return history.ancestry(head).stream()
        .filter(
            snapshot ->
                snapshot.timestampMillis() <= millis
                    || (snapshot.parentId() != null && history.parentOf(snapshot) == null))
        .findFirst()
        .map(StoredSnapshot::id);
  }
}
