package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.data.vector.Vector;

/** Reads a null for every slot: all that is wanted of the column is its levels. */
record NullReader(ColumnReader column, EnclosingList scope) implements FieldReader {
  @Override
  public Levels read(Selection step, Vector target) {
    Levels levels = column.read(step, null);
    for (int entry = 0; entry < levels.count(); entry++) {
      if (scope.startsSlot(levels, entry)) {
        target.appendNull();
      }
    }
    return levels;
  }
}
