package dev.thaw.internal.format.parquet.write;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.format.parquet.encoding.Physical;
import dev.thaw.schema.Field;
import dev.thaw.schema.Type;
import java.util.List;

/**
 * A primitive field as it is written.
 *
 * @param width the bytes per value; 0 where they vary
 */
record WrittenColumn(
    Field field,
    List<String> path,
    Physical physical,
    int width,
    int maxDefinition,
    int maxRepetition) {
  Type type() {
    return field.type();
  }

  InvalidInputException cannotStore(String problem) {
    return new InvalidInputException(
        "Column '%s' of type %s was given %s. Correct the value."
            .formatted(String.join(".", path), type(), problem));
  }
}
