package dev.thaw.flink.sql.internal.planner;

import dev.thaw.error.UnsupportedFeatureException;
import java.util.regex.Pattern;

/**
 * Without {@link Staging}, Flink runs {@code REPLACE TABLE} as a drop, a create and an insert. The
 * drop would delete the rows and their history before the query has run.
 */
public final class ReplaceTable {
  private static final Pattern PLAIN_DROP =
      Pattern.compile(
          "DropTableOperation\\.execute "
              + Staging.SINGLE_STATEMENT
              + "|(TableEnvironment(Impl)?\\.dropTable )*");

  private ReplaceTable() {}

  /** Allows a drop only for {@code DROP TABLE}, or for a program that asks for it by name. */
  public static void checkDrop(CallStack callers) {
    if (Staging.isBypassed(callers)) {
      throw refusal();
    } else if (!PLAIN_DROP.matcher(callers.pathToCatalog()).matches()) {
      throw Planner.unknown(
          "DROP TABLE from REPLACE TABLE", "it drops through " + callers.pathToCatalog().strip());
    }
  }

  public static UnsupportedFeatureException refusal() {
    return new UnsupportedFeatureException(
        "REPLACE TABLE is not supported for a table that exists, since a failure would lose its"
            + " rows. Use INSERT OVERWRITE, write to a new table, or use DROP TABLE first.");
  }
}
