package dev.thaw.internal.stream;

import dev.thaw.error.InvalidInputException;
import dev.thaw.schema.Field;
import dev.thaw.schema.Type;

/** Notices a schema change that a running stream cannot follow by field id. */
final class SchemaDrift {
  private SchemaDrift() {}

  /**
   * Added, renamed and reordered columns are fine. A dropped one is not: its values would vanish
   * with the next compaction, and later retractions would no longer match what was emitted.
   */
  static void check(Type read, Type current) {
    for (Field field : read.fields()) {
      Field now =
          current.fields().stream()
              .filter(candidate -> candidate.id() == field.id())
              .findFirst()
              .orElseThrow(() -> changed(field, "was dropped"));
      if (field.required() && !now.required()) {
        throw changed(field, "may now be null");
      } else if (!field.type().isNested() && !field.type().equals(now.type())) {
        throw changed(field, "changed its type from " + field.type() + " to " + now.type());
      }
      check(field.type(), now.type());
    }
  }

  static InvalidInputException changed(Field field, String how) {
    return new InvalidInputException(
        "Column '"
            + field.name()
            + "' "
            + how
            + " while the stream was reading it. Submit the query again, so that it is planned for"
            + " the new schema.");
  }
}
