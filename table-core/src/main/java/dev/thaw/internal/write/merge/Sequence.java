package dev.thaw.internal.write.merge;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The newest sequence value of a key so far. Columns compare in order, and null is oldest. */
final class Sequence {
  private final Schema schema;
  private final int[] columns;
  private final ValueOrder[] orders;
  private @Nullable Batch newest;
  private int newestRow;

  Sequence(Schema schema, List<Integer> ids) {
    List<Leaf> leaves = ids.stream().map(id -> Leaf.of(schema.struct(), id)).toList();
    this.schema = schema;
    this.columns = leaves.stream().mapToInt(leaf -> leaf.positions().get(0)).toArray();
    this.orders =
        leaves.stream().map(leaf -> ValueOrder.of(leaf.type())).toArray(ValueOrder[]::new);
  }

  int[] columns() {
    return columns;
  }

  void clear() {
    newest = null;
  }

  void set(Batch rows, int row) {
    newest = rows;
    newestRow = row;
  }

  /** Whether any of the row's sequence columns has a value. */
  boolean isGiven(Batch rows, int row) {
    for (int column : columns) {
      if (!rows.column(column).isNull(row)) {
        return true;
      }
    }
    return false;
  }

  /** Negative if the row is older than the newest so far, and zero for a tie. */
  int compare(Batch rows, int row) {
    if (newest == null) {
      return isGiven(rows, row) ? 1 : 0;
    }
    return compare(rows, row, newest, newestRow);
  }

  /** Negative if the first row is older than the other, and zero for a tie. */
  int compare(Batch rows, int row, Batch other, int otherRow) {
    for (int i = 0; i < columns.length; i++) {
      Vector left = rows.column(columns[i]);
      Vector right = other.column(columns[i]);
      int order =
          left.isNull(row) || right.isNull(otherRow)
              ? Boolean.compare(right.isNull(otherRow), left.isNull(row))
              : orders[i].compare(left, row, right, otherRow);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  /**
   * Whether a retraction is older than the newest so far. Refuses one that is late only by a zero,
   * which is what Debezium puts in an old row that it does not know.
   */
  boolean isLateRetraction(Batch changes, int row) {
    if (newest == null || compare(changes, row) >= 0) {
      return false;
    }
    int first = 0;
    while (ValueOrder.same(
        changes.column(columns[first]), row, newest.column(columns[first]), newestRow)) {
      first++;
    }
    if (ValueOrder.isZero(changes.column(columns[first]), row)) {
      throw Refusal.of(
          schema,
          changes,
          row,
          ("it is a delete that looks late, but the zero or empty value of its sequence column"
                  + " '%s' may stand for an unknown one. Have the source send whole old rows (in"
                  + " PostgreSQL, REPLICA IDENTITY FULL). Or change the value in the query: to"
                  + " null if it is unknown, or so that the sequence starts above zero.")
              .formatted(schema.struct().field(columns[first]).name()));
    }
    return true;
  }

  /** Refuses NaN, after which every other change of the key would be late. */
  void check(Batch changes, int row) {
    for (int i = 0; i < columns.length; i++) {
      Vector vector = changes.column(columns[i]);
      if (orders[i].isNaN(vector, row) && !vector.isNull(row)) {
        throw Refusal.of(
            schema,
            changes,
            row,
            "its sequence column '%s' is NaN. Filter such rows out, or give them a number."
                .formatted(schema.struct().field(columns[i]).name()));
      }
    }
  }

  /** Appends the value of one of the sequence's columns, or returns false if that is null. */
  boolean appendTo(Vector out, int column) {
    if (newest == null || newest.column(column).isNull(newestRow)) {
      return false;
    }
    out.appendFrom(newest.column(column), newestRow);
    return true;
  }
}
