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
import org.jspecify.annotations.Nullable;

/** One key's row while it is put together from changes, column by column. */
final class MergedRow {
  private final Schema schema;
  private final ColumnGroup[] groups;
  // By column. Both are null for a key column.
  private final @Nullable Accumulator[] accumulators;
  private final @Nullable Sequence[] sequences;
  private final @Nullable Vector[] defaults;
  private final boolean removesRows;
  private @Nullable Batch key;
  private int keyRow;
  private @Nullable Batch before;
  private int beforeRow;
  private boolean exists;
  private boolean wasStored;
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
    before = null;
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
    settleUpdate();
    return exists;
  }

  boolean hasOnlyKey(Batch changes, int row) {
    for (int i = 0; i < accumulators.length; i++) {
      if (accumulators[i] != null && !changes.column(i).isNull(row)) {
        return false;
      }
    }
    return true;
  }

  /** Takes a delete with only its key, which is as new as the values that it finds. */
  void deleteGroup(int group, Batch changes, int row) {
    settleUpdate();
    key = changes;
    keyRow = row;
    if (groups[group].removesRow()) {
      clearValues();
    } else {
      changed |= groups[group].clearLastValues(changes, row) && exists;
    }
  }

  /** Applies a -U that no +U has followed. */
  private void settleUpdate() {
    if (before != null) {
      retract(before, beforeRow, null, 0);
      before = null;
    }
  }

  void apply(ChangeKind kind, Batch changes, int row) {
    key = changes;
    keyRow = row;
    for (ColumnGroup group : groups) {
      group.sequence().check(changes, row);
    }
    // A -U waits for the next change, since its +U may have an older sequence value.
    if (before != null) {
      retract(before, beforeRow, kind == ChangeKind.UPDATE_AFTER ? changes : null, row);
      before = null;
    }
    if (kind.adds()) {
      add(changes, row);
    } else if (kind == ChangeKind.UPDATE_BEFORE) {
      before = changes;
      beforeRow = row;
    } else if (isRemovedBy(changes, row)) {
      for (ColumnGroup group : groups) {
        changed |= group.advance(changes, row);
      }
      clearValues();
    } else {
      retract(changes, row, null, 0);
    }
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

  private void retract(Batch changes, int row, @Nullable Batch after, int afterRow) {
    // A sum may get its retraction first. But what went with a removed row is not taken back twice.
    boolean subtracts = exists || !removesRows;
    for (ColumnGroup group : groups) {
      if (subtracts && group.subtract(changes, row)) {
        exists = true;
        changed = true;
      }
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
    settleUpdate();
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
