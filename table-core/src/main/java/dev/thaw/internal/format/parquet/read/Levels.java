package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.internal.format.parquet.encoding.RleDecoder;
import it.unimi.dsi.fastutil.ints.IntArrays;

/** The repetition and definition levels of one column for one {@link RowSelection}. */
final class Levels {
  private final int maxDefinition;
  private final boolean repeated;
  private int[] repetitions = {};
  private int[] definitions = {};
  private int count;
  private int valueCount;

  Levels(StoredColumn column) {
    maxDefinition = column.maxDefinition();
    repeated = column.isRepeated();
  }

  void clear() {
    count = 0;
    valueCount = 0;
  }

  int count() {
    return count;
  }

  /** How many entries are values, and not nulls or empty lists. */
  int valueCount() {
    return valueCount;
  }

  int repetition(int entry) {
    return repeated ? repetitions[entry] : 0;
  }

  int definition(int entry) {
    return maxDefinition == 0 ? 0 : definitions[entry];
  }

  /** Sets the repetition levels of the entries that are read next. */
  void putRepetitions(int[] source, int from, int length) {
    repetitions = IntArrays.grow(repetitions, Math.addExact(count, length));
    System.arraycopy(source, from, repetitions, count, length);
  }

  /** Adds entries, and returns how many of them are values. */
  int readDefinitions(RleDecoder source, int length) {
    int values = length;
    if (maxDefinition > 0) {
      definitions = IntArrays.grow(definitions, Math.addExact(count, length));
      source.read(definitions, count, length);
      int signs = 0;
      for (int i = count; i < count + length; i++) {
        values += (definitions[i] - maxDefinition) >> 31;
        signs |= maxDefinition - definitions[i];
      }
      MalformedException.check(signs >= 0, "a definition level is too high");
    }
    count += length;
    valueCount += values;
    return values;
  }
}
