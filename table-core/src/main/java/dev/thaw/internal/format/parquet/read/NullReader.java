package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.data.vector.Vector;

/** Appends a null for every slot. Only the column's levels are read. */
record NullReader(ColumnReader column, EnclosingList scope) implements FieldReader {
  @Override
  public Levels read(RowSelection rows, Vector target) {
    Levels levels = column.read(rows, null);
    for (int entry = 0; entry < levels.count(); entry++) {
      if (scope.startsSlot(levels, entry)) {
        target.appendNull();
      }
    }
    return levels;
  }
}
