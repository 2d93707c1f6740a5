package dev.thaw.internal.write.merge;

import dev.thaw.schema.Type;
import java.util.Locale;

/** The values of {@code fields.C.aggregate-function}. */
enum Aggregate {
  SUM,
  MIN,
  MAX,
  FIRST_VALUE,
  FIRST_NON_NULL_VALUE,
  LAST_VALUE,
  LAST_NON_NULL_VALUE,
  BOOL_AND,
  BOOL_OR,
  LISTAGG;

  static Aggregate named(String word) {
    return valueOf(word.toUpperCase(Locale.ROOT));
  }

  boolean takes(Type type) {
    return switch (this) {
      case SUM ->
          switch (type.kind()) {
            case INT, LONG, FLOAT, DOUBLE, DECIMAL -> true;
            default -> false;
          };
      case MIN, MAX -> ValueOrder.exists(type);
      case BOOL_AND, BOOL_OR -> type.kind() == Type.Kind.BOOLEAN;
      case LISTAGG -> type.kind() == Type.Kind.STRING;
      case FIRST_VALUE, FIRST_NON_NULL_VALUE, LAST_VALUE, LAST_NON_NULL_VALUE -> true;
    };
  }

  /** Whether any order of the values gives the same result. */
  boolean ignoresOrder() {
    return this == SUM || this == MIN || this == MAX || this == BOOL_AND || this == BOOL_OR;
  }

  boolean isLastValue() {
    return this == LAST_VALUE || this == LAST_NON_NULL_VALUE;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
