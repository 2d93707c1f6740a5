package dev.thaw.flink.sql.internal.retraction;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.internal.write.merge.MergeRules;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Lets the delete of a key that the job has not seen reach the table. Flink's ChangelogNormalize
 * drops it. For a table that merges, it also applies {@link MergedDeletes}.
 */
public final class UnseenDeletes implements Serializable {
  private static final long serialVersionUID = 1L;

  /**
   * What the operator emits for a delete.
   *
   * @param corrected whether the table gets the delete's own sequence value, or its lack of one
   */
  record Outcome(List<RowData> rows, boolean corrected) {}

  private StoredRows table;

  // Whether the operator's deletes reach only this table, so that they may be changed.
  private boolean passed;
  // Whether some table that the operator feeds takes deletes.
  private boolean needsDeletes;
  private final @Nullable MergedDeletes merged;
  // False if the job has started without state on a table that has rows.
  private transient boolean hasSeenAll;

  /** The last two are null unless the table merges changes. */
  public UnseenDeletes(
      StoredRows table, @Nullable MergeRules rules, @Nullable MergedDeletes merged) {
    this.table = table;
    this.needsDeletes = rules == null || !rules.ignoresDeletes();
    this.merged = merged;
  }

  /** For an operator that must emit just what Flink's would. */
  public static UnseenDeletes unchanged(StoredRows table) {
    UnseenDeletes deletes = new UnseenDeletes(table, null, null);
    deletes.needsDeletes = false;
    return deletes;
  }

  /** For an operator whose deletes reach only this table. Call it before the job is sent. */
  public void pass() {
    passed = true;
  }

  /** Records another table that the operator feeds. The job is refused if any of them has rows. */
  void alsoReach(StoredRows other, @Nullable MergeRules rules) {
    if ((rules == null || !rules.ignoresDeletes()) && !(needsDeletes && table.hadRows())) {
      table = other;
      needsDeletes = true;
    }
  }

  boolean areAllCorrected() {
    return passed && merged != null && merged.correctsAll();
  }

  void start(boolean restored) {
    hasSeenAll = restored || !table.hadRows();
    if (!passed && !hasSeenAll && needsDeletes) {
      throw FatalFailures.forFlink(
          new InvalidInputException(
                  "It has rows, but the job starts without state, and Flink would drop the deletes"
                      + " of those rows from this query's input of upserts. Restore the earlier"
                      + " job's checkpoint or savepoint, or empty the table and read the input from"
                      + " its start. A plain INSERT … SELECT that is alone in its job needs"
                      + " neither.")
              .inTable(table.tableName()));
    }
  }

  /** {@code flinks} has Flink's copy of the key's last row, or is empty. */
  Outcome of(RowData key, RowData delete, List<RowData> flinks) {
    if (!passed || delete.getRowKind() != RowKind.DELETE) {
      return new Outcome(flinks, false);
    } else if (merged == null) {
      return new Outcome(flinks.isEmpty() ? List.of(delete) : flinks, false);
    } else if (!flinks.isEmpty()) {
      RowData last = flinks.get(0);
      return new Outcome(merged.ofSeenKey(delete, last), merged.corrects(delete, last));
    }
    boolean passes =
        merged.passesUnseen(delete, key.getArity(), hasSeenAll || !needsDeletes, table);
    return new Outcome(passes ? List.of(delete) : List.of(), passes);
  }
}
