package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.data.vector.Vector;

/** Reads a requested field that the file stores. */
sealed interface FieldReader permits PrimitiveReader, StructReader, ListReader, NullReader {
  /** Appends the field's slots for a step's rows, and returns the levels of a column below it. */
  Levels read(Selection step, Vector target);
}
