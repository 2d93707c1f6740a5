package dev.thaw.flink.sql.internal.retraction;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.FatalFailures;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * What ChangelogNormalize must emit for a delete, if the table merges changes. Flink replaces a
 * delete with the key's last row, and so with that row's sequence value. A late delete would then
 * remove a newer row, and a delete after a late row would be skipped.
 *
 * <p>Columns are positions in the operator's rows.
 *
 * @param sequence the columns that the table's sequence comes from; empty if a delete cannot keep
 *     them
 * @param groupColumns those that show the table which sequence group a delete is for; null if it
 *     needs none
 * @param ownsRow whether no other key of the input leads to the same row of the table
 * @param keyIsEnough whether the table's key is computed from the input's whole key, and nothing
 *     else
 * @param takesKeyOnlyDeletes whether the table can merge a delete that has only its key
 */
public record MergedDeletes(
    Set<Integer> sequence,
    @Nullable Set<Integer> groupColumns,
    boolean ownsRow,
    boolean keyIsEnough,
    boolean takesKeyOnlyDeletes)
    implements Serializable {

  /** The deletes to emit, given the input's own and Flink's copy of the key's last row. */
  List<RowData> ofSeenKey(RowData delete, RowData last) {
    int width = delete.getArity();
    if (isWhole(delete, last)) {
      return List.of(delete);
    } else if (sequence.isEmpty()) {
      return List.of(last);
    }
    RowData withOwnSequence =
        ProjectedRowData.from(
                IntStream.range(0, width).map(i -> sequence.contains(i) ? width + i : i).toArray())
            .replaceRow(new JoinedRowData(RowKind.DELETE, last, delete));
    if (hasValueIn(sequence, delete)) {
      return List.of(withOwnSequence);
    }
    // Without a sequence value a delete is never late, unless the query replaces the null.
    return corrects(delete, last) ? List.of(last, withOwnSequence) : List.of(last);
  }

  /** Whether the table gets this delete's own sequence value, or its lack of one. */
  boolean corrects(RowData delete, RowData last) {
    return isWhole(delete, last)
        || hasValueIn(sequence, delete)
        || (!sequence.isEmpty()
            && ownsRow
            && (groupColumns == null || hasValueIn(groupColumns, last)));
  }

  /** Whether {@link #corrects} holds for every delete, and no update moves a row to another key. */
  boolean correctsAll() {
    return !sequence.isEmpty() && ownsRow && keyIsEnough && groupColumns == null;
  }

  private static boolean isWhole(RowData delete, RowData last) {
    return IntStream.range(0, delete.getArity())
        .allMatch(i -> last.isNullAt(i) || !delete.isNullAt(i));
  }

  /**
   * Whether to emit the delete of a key that the operator has no row for.
   *
   * @param mayBeDropped false if it may be about a row that an earlier job wrote
   */
  boolean passesUnseen(RowData delete, int keyColumns, boolean mayBeDropped, StoredRows table) {
    if (IntStream.range(0, delete.getArity()).filter(i -> !delete.isNullAt(i)).count()
        > keyColumns) {
      return true;
    } else if (keyIsEnough) {
      // A restored job cannot tell whether its first run started on an empty table.
      return !mayBeDropped || (takesKeyOnlyDeletes && table.hadRows());
    } else if (mayBeDropped) {
      return false;
    }
    throw FatalFailures.forFlink(
        new InvalidInputException(
                "The input deletes a row that this job has not seen. The delete has only the"
                    + " input's key, which is not the table's, so it does not tell what to remove."
                    + " Restore the earlier job's checkpoint or savepoint, or empty the table and"
                    + " read the input from its start.")
            .inTable(table.tableName()));
  }

  private static boolean hasValueIn(Set<Integer> columns, RowData row) {
    return columns.stream().anyMatch(column -> !row.isNullAt(column));
  }
}
