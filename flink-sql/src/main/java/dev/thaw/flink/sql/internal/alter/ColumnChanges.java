package dev.thaw.flink.sql.internal.alter;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.flink.sql.internal.definition.TableEdit;
import dev.thaw.internal.operation.alter.ColumnPath;
import dev.thaw.schema.Field;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Applies the column changes of Flink's {@code ALTER TABLE … ADD} and {@code MODIFY}. */
record ColumnChanges(TableEdit edit) {
  void add(Column column, TableChange.@Nullable ColumnPosition position) {
    if (column.isPhysical()) {
      edit.add(null, fieldOf(column).withDoc(column.getComment().orElse(null)));
      notePrecision(column);
    } else if (edit.has(column.getName())) {
      throw Alterations.changedConcurrently(column.getName());
    } else {
      edit.declare(column);
    }
    place(column.getName(), position);
  }

  /** {@code alone} is true if this is the statement's only change to the column. */
  void modify(TableChange.ModifyColumn change, boolean alone) {
    Column old = change.getOldColumn();
    Column column = change.getNewColumn();
    if (change instanceof TableChange.ModifyColumnName) {
      edit.rename(old.getName(), column.getName());
    } else if (change instanceof TableChange.ModifyColumnComment comment) {
      edit.setComment(old.getName(), comment.getNewComment());
    } else if (old.isPhysical() != column.isPhysical()) {
      throw new InvalidInputException(
          "Column '%s' cannot change between stored and computed, since its values would be lost."
                  .formatted(old.getName())
              + " Add a new column, and drop this one.");
    } else if (!column.isPhysical()) {
      edit.declare(column);
    } else if (!(change instanceof TableChange.ModifyColumnPosition)) {
      retype(old, column, alone);
    }
    place(column.getName(), change.getNewPosition());
  }

  private void retype(Column old, Column column, boolean alone) {
    String name = column.getName();
    Field before = ColumnPath.of(edit.schema(), name).field();
    // Refuse if the type has changed since Flink read it, or a new field would be dropped.
    if (before.type().isNested()
        && !TypeChange.throughFlink(name, before.type()).equals(fieldOf(old).type())) {
      throw Alterations.changedConcurrently(name);
    }
    TypeChange.apply(edit, name, fieldOf(column));
    if (precisionOf(column) > precisionOf(old)) {
      notePrecision(column);
    } else if (alone
        && before.equals(ColumnPath.of(edit.schema(), name).field())
        && !before.type().isNested()
        && fieldOf(old).type().equals(fieldOf(column).type())) {
      throw TypeChange.cannotNarrow(name, before.type(), column.getDataType().toString());
    }
  }

  private void notePrecision(Column column) {
    if (precisionOf(column) >= 0) {
      edit.setPrecision(column.getName(), precisionOf(column));
    }
  }

  /** Negative unless it is a timestamp. */
  private static int precisionOf(Column column) {
    LogicalType type = column.getDataType().getLogicalType();
    return type.is(LogicalTypeFamily.TIMESTAMP) ? LogicalTypeChecks.getPrecision(type) : -1;
  }

  private void place(String name, TableChange.@Nullable ColumnPosition position) {
    if (position != null) {
      edit.move(name, position instanceof TableChange.After after ? after.column() : null);
    }
  }

  private Field fieldOf(Column column) {
    return FlinkTypes.toThaw(
        column.getName(),
        column.getDataType().getLogicalType(),
        edit.draft().base().formatVersion());
  }
}
