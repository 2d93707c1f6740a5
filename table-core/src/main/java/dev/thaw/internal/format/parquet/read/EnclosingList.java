package dev.thaw.internal.format.parquet.read;

/**
 * The innermost list around a field. It determines which entries of a column are that field's
 * slots.
 *
 * @param repetition the list's repetition level; 0 outside lists
 * @param definition the level from which the list has an element; 0 outside lists
 */
record EnclosingList(int repetition, int definition) {
  static final EnclosingList ROW = new EnclosingList(0, 0);

  boolean startsSlot(Levels levels, int entry) {
    return levels.repetition(entry) <= repetition && levels.definition(entry) >= definition;
  }

  EnclosingList inside(StoredField.Repeated list) {
    return new EnclosingList(repetition + 1, list.definition() + 1);
  }
}
