package dev.thaw.internal.parquet.read;

/**
 * The innermost list around a field, which decides which entries of a column are that field's
 * slots.
 *
 * @param repetition the list's repetition level; 0 outside lists
 * @param definition the level from which the list has an element; 0 outside lists
 */
record Scope(int repetition, int definition) {
  static final Scope ROW = new Scope(0, 0);

  boolean startsSlot(Levels levels, int entry) {
    return levels.repetition(entry) <= repetition && levels.definition(entry) >= definition;
  }

  Scope inside(StoredField.Repeated list) {
    return new Scope(repetition + 1, list.definition() + 1);
  }
}
