package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.data.vector.Vector;

/** Reads a requested field that the file stores. */
sealed interface FieldReader permits PrimitiveReader, StructReader, ListReader, NullReader {
  /** Appends the field's slots for the selected rows. Returns the levels of one of its columns. */
  Levels read(RowSelection rows, Vector target);
}
