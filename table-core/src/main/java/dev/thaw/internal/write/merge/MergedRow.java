package dev.thaw.internal.write.merge;

import dev.thaw.internal.data.value.DefaultValues;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.write.merge.MergeFunction.Result;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One key's row while it is put together from changes, column by column. */
final class MergedRow {
  /**
   * A -U that waits for its +U. If it cleared its groups at once, a late +U would lose their
   * values.
   */
  private record OpenUpdate(Batch rows, int row) {}

  private final Schema schema;
  private final ColumnGroup[] groups;
  // By column. A column has an accumulator or is in a sequence, unless it is in the key.
  private final @Nullable Accumulator[] accumulators;
  private final @Nullable Sequence[] sequences;
  private final @Nullable Vector[] defaults;
  private final boolean removesRows;
  private final boolean isPartialUpdate;
  // At most one for each group, oldest first.
  private final List<OpenUpdate> openUpdates = new ArrayList<>();
  private @Nullable Batch key;
  private int keyRow;

  private boolean exists;
  private boolean wasStored;
  // Whether the row was made by these changes, and so gets the defaults of omitted columns.
  private boolean isNew;
  private boolean changed;

  MergedRow(
      Schema schema,
      DeclaredRules rules,
      List<DeclaredRules.Group> declared,
      Set<Integer> omitted) {
    int width = schema.columns().size();
    this.schema = schema;
    this.accumulators = new Accumulator[width];
    this.sequences = new Sequence[width];
    this.defaults = new Vector[width];
    this.removesRows = declared.stream().anyMatch(DeclaredRules.Group::removesRow);
    this.isPartialUpdate = rules.engine() == Engine.PARTIAL_UPDATE;
    List<ColumnGroup> all = new ArrayList<>();
    Set<Integer> unordered = new HashSet<>(rules.columns().keySet());
    for (DeclaredRules.Group group : declared) {
      all.add(new ColumnGroup(schema, rules, group, omitted, accumulators));
      unordered.removeAll(group.members());
    }
    DeclaredRules.Group rest = new DeclaredRules.Group(List.of(), unordered, false);
    all.add(new ColumnGroup(schema, rules, rest, omitted, accumulators));
    this.groups = all.toArray(ColumnGroup[]::new);
    for (ColumnGroup group : groups) {
      for (int column : group.sequence().columns()) {
        sequences[column] = group.sequence();
      }
    }
    for (int i = 0; i < width; i++) {
      Field field = schema.columns().get(i);
      if (accumulators[i] == null
          && sequences[i] == null
          && !schema.keyIds().contains(field.id())) {
        // A column that is omitted, or that the table has dropped since.
        accumulators[i] = new PickedValue(Aggregate.LAST_VALUE, field.type());
      }
      if (omitted.contains(field.id()) && field.writeDefault() != null) {
        Vector value = Vector.of(field.type(), 1);
        JavaValues.append(field, value, DefaultValues.onWrite(field));
        defaults[i] = value;
      }
    }
  }

  Schema schema() {
    return schema;
  }

  void clear() {
    clearValues();
    for (ColumnGroup group : groups) {
      group.sequence().clear();
    }
    openUpdates.clear();
    wasStored = false;
    changed = false;
  }

  private void clearValues() {
    for (Accumulator accumulator : accumulators) {
      if (accumulator != null) {
        accumulator.clear();
      }
    }
    exists = false;
    isNew = true;
  }

  void load(Batch rows, int row) {
    for (int i = 0; i < accumulators.length; i++) {
      Accumulator accumulator = accumulators[i];
      if (accumulator != null && !rows.column(i).isNull(row)) {
        accumulator.add(rows.column(i), row);
      }
    }
    for (ColumnGroup group : groups) {
      group.sequence().set(rows, row);
    }
    exists = true;
    wasStored = true;
    isNew = false;
  }

  void loadDelete(Batch rows, int row) {
    for (ColumnGroup group : groups) {
      if (group.sequence().compare(rows, row) > 0) {
        group.sequence().set(rows, row);
      }
    }
  }

  /** Whether a change has the sequence value of any group. */
  boolean hasSequence(Batch changes, int row) {
    for (ColumnGroup group : groups) {
      if (group.sequence().isGiven(changes, row)) {
        return true;
      }
    }
    return false;
  }

  void remove(Batch changes, int row) {
    key = changes;
    keyRow = row;
    clearValues();
  }

  boolean exists() {
    return exists;
  }

  /**
   * Takes a delete without a sequence value, which is as new as the values that it finds. Returns
   * false if it does not tell which group it is for, or lacks what that group needs.
   *
   * @param soleGroup the position of the only group that the write has columns of, or null
   */
  boolean tryDeleteGroup(@Nullable Integer soleGroup, Batch changes, int row) {
    ColumnGroup group = soleGroup == null ? onlyGroupWithValues(changes, row) : groups[soleGroup];
    if (group == null || !group.takesDeletesWithoutSequence()) {
      return false;
    }
    for (int i = openUpdates.size() - 1; i >= 0; i--) {
      if (group.takes(openUpdates.get(i).rows, openUpdates.get(i).row)) {
        closeUpdate(i, null, 0);
      }
    }
    key = changes;
    keyRow = row;
    if (group.removesRow()) {
      clearValues();
    } else {
      changed |= group.clearLastValues(changes, row) && exists;
    }
    return true;
  }

  private @Nullable ColumnGroup onlyGroupWithValues(Batch changes, int row) {
    List<ColumnGroup> found =
        Stream.of(groups)
            .filter(group -> group.isOrdered() && group.hasValues(changes, row))
            .toList();
    return found.size() == 1 ? found.get(0) : null;
  }

  void apply(ChangeKind kind, Batch changes, int row) {
    key = changes;
    keyRow = row;
    for (ColumnGroup group : groups) {
      group.sequence().check(changes, row);
    }
    if (!openUpdates.isEmpty()) {
      closeUpdatesFollowedBy(kind, changes, row);
    }
    if (kind.adds()) {
      add(changes, row);
    } else if (kind == ChangeKind.UPDATE_BEFORE) {
      subtract(changes, row);
      openUpdates.add(new OpenUpdate(changes, row));
    } else if (isRemovedBy(changes, row)) {
      for (ColumnGroup group : groups) {
        changed |= group.advance(changes, row);
      }
      clearValues();
    } else {
      subtract(changes, row);
      retract(changes, row, null, 0);
    }
  }

  /** A -U waits for its own stream's next change. Other streams' changes may come between. */
  private void closeUpdatesFollowedBy(ChangeKind kind, Batch changes, int row) {
    Batch after = kind == ChangeKind.UPDATE_AFTER ? changes : null;
    int open = openUpdates.size();
    for (int i = open - 1; i >= 0; i--) {
      if (!isPartialUpdate || sharesSequence(openUpdates.get(i), changes, row)) {
        closeUpdate(i, after, row);
      }
    }
    if (after != null && openUpdates.size() == open) {
      // The update has set its sequence value to null.
      closeUpdate(open - 1, after, row);
    }
  }

  private boolean sharesSequence(OpenUpdate update, Batch changes, int row) {
    for (ColumnGroup group : groups) {
      if (group.isOrdered() && group.takes(update.rows, update.row) && group.takes(changes, row)) {
        return true;
      }
    }
    return false;
  }

  /** {@code after} has the +U, and is null if there is none. */
  private void closeUpdate(int index, @Nullable Batch after, int afterRow) {
    OpenUpdate update = openUpdates.remove(index);
    retract(update.rows, update.row, after, afterRow);
  }

  private void add(Batch changes, int row) {
    boolean isLate = !exists && isLate(changes, row);
    if (isLate && removesRows) {
      return;
    }
    boolean taken = false;
    for (ColumnGroup group : groups) {
      taken |= group.add(changes, row, !exists);
    }
    if (taken || (!exists && !isLate)) {
      exists = true;
      changed = true;
    }
  }

  /** A sum may get a retraction before its value. But a removed row has taken its sums with it. */
  private void subtract(Batch changes, int row) {
    if (!exists && removesRows) {
      return;
    }
    for (ColumnGroup group : groups) {
      if (group.subtract(changes, row)) {
        exists = true;
        changed = true;
      }
    }
  }

  /** Clears last values, except in the ordered groups that the update's new row decides. */
  private void retract(Batch changes, int row, @Nullable Batch after, int afterRow) {
    for (ColumnGroup group : groups) {
      if (after == null || !group.isOrdered() || !group.takes(after, afterRow)) {
        changed |= group.retract(changes, row, exists);
      }
    }
  }

  /** Whether a change is older than the row in each sequence that it belongs to. */
  private boolean isLate(Batch changes, int row) {
    boolean isLate = false;
    for (ColumnGroup group : groups) {
      if (group.isOrdered() && group.takes(changes, row)) {
        if (group.sequence().compare(changes, row) >= 0) {
          return false;
        }
        isLate = true;
      }
    }
    return isLate;
  }

  private boolean isRemovedBy(Batch delete, int row) {
    for (ColumnGroup group : groups) {
      if (group.removesRow()
          && group.takes(delete, row)
          && group.sequence().compare(delete, row) >= 0) {
        return true;
      }
    }
    return false;
  }

  Result finish(Batch out) {
    while (!openUpdates.isEmpty()) {
      closeUpdate(0, null, 0);
    }
    if (key == null || !(changed || (wasStored && !exists))) {
      return Result.UNCHANGED;
    }
    for (int i = 0; i < accumulators.length; i++) {
      Vector column = out.column(i);
      Accumulator accumulator = accumulators[i];
      Sequence sequence = sequences[i];
      Vector byDefault = defaults[i];
      if (accumulator == null && sequence == null) {
        column.appendFrom(key.column(i), keyRow);
      } else if (!(accumulator != null && accumulator.appendTo(column))
          && !(sequence != null && sequence.appendTo(column, i))) {
        if (byDefault != null && exists && isNew) {
          column.appendFrom(byDefault, 0);
        } else {
          column.appendNull();
        }
      }
    }
    out.endRow();
    return exists ? Result.ROW : Result.DELETED;
  }
}
