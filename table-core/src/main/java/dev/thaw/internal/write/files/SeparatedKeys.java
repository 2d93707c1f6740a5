package dev.thaw.internal.write.files;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.format.RowFileWriter;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.schema.FixedType;
import dev.thaw.schema.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Writes the equality deletes of a primary key with a {@code fixed} column, with a row of nulls
 * after each key. Iceberg's library reads such a value into the previous row's array unless that
 * row was null, so it would otherwise delete only the file's last key. The null rows delete
 * nothing, because a primary key is never null.
 */
record SeparatedKeys(StructType columns, Batch separated) {
  /** Returns null if the key has no {@code fixed} column. */
  static @Nullable SeparatedKeys ifNeeded(StructType key) {
    if (Projections.primitiveIds(key).stream()
        .noneMatch(id -> Leaf.of(key, id).type() instanceof FixedType)) {
      return null;
    }
    StructType nullable =
        new StructType(key.fields().stream().map(field -> field.withRequired(false)).toList());
    return new SeparatedKeys(nullable, Batch.empty(nullable));
  }

  /** The file must have been created with {@link #columns}. */
  void write(Batch keys, RowFileWriter file) {
    for (int row = 0; row < keys.size(); row++) {
      for (int column = 0; column < separated.columnCount(); column++) {
        separated.column(column).appendFrom(keys.column(column), row);
        separated.column(column).appendNull();
      }
      separated.endRows(2);
      if (separated.isFull() || row == keys.size() - 1) {
        file.write(separated);
        separated.clear();
      }
    }
  }
}
