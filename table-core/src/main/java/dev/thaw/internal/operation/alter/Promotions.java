package dev.thaw.internal.operation.alter;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.json.Json;
import dev.thaw.schema.Field;
import dev.thaw.schema.Type;
import org.jspecify.annotations.Nullable;

/** The changes of type that need no file rewritten. */
final class Promotions {
  private Promotions() {}

  static Field apply(ColumnPath column, Type type) {
    Field field = column.field();
    if (type.isNested() || !field.type().widensTo(type)) {
      throw new InvalidInputException(
          "Column '"
              + column.name()
              + "' cannot change from "
              + field.type()
              + " to "
              + type
              + ". "
              + (type.isNested() && type.kind() == field.type().kind()
                  ? "Change the fields inside it one by one."
                  : "Only int to long, float to double and more digits before a decimal's point"
                      + " keep every stored value. Add a new column, and fill it with UPDATE."));
    }
    return new Field(
        field.id(),
        field.name(),
        type,
        field.required(),
        field.doc(),
        widened(field, field.initialDefault()),
        widened(field, field.writeDefault()));
  }

  /** The float 0.1 is not the double 0.1. */
  private static @Nullable String widened(Field field, @Nullable String json) {
    return json != null && field.type().kind() == Type.Kind.FLOAT && Json.parse(json).isNumber()
        ? Double.toString(Float.parseFloat(json))
        : json;
  }
}
