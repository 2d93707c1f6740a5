package dev.thaw.internal.write.merge;

import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.Type;

/** One column's value while a key's changes are merged. It starts as null. */
interface Accumulator {
  static Accumulator of(DeclaredRules.Column rule, Type type) {
    return switch (rule.function()) {
      case SUM -> Sum.of(type);
      case LISTAGG -> new JoinedText(rule.delimiter());
      default -> new PickedValue(rule.function(), type);
    };
  }

  void clear();

  /**
   * Takes a value that is not null. Returns false if it has no effect.
   *
   * @throws ArithmeticException if the result does not fit the column
   */
  boolean add(Vector values, int row);

  /** Appends the value, or returns false if it is null. */
  boolean appendTo(Vector out);
}
