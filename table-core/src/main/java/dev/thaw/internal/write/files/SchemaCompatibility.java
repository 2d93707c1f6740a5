package dev.thaw.internal.write.files;

import dev.thaw.error.CommitConflictException;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;

/** Checks that rows written with an older schema are still valid in the current one. */
public final class SchemaCompatibility {
  private SchemaCompatibility() {}

  public static void check(Schema written, Schema now) {
    if (!now.keyIds().equals(written.keyIds())) {
      throw changedSince(
          "Its primary key changed from "
              + written.keyIds().stream().map(written::nameOf).toList()
              + " to "
              + now.keyIds().stream().map(now::nameOf).toList());
    }
    checkFields("", written.struct(), now.struct());
  }

  private static void checkFields(String prefix, Type written, Type now) {
    for (Field field : now.fields()) {
      String name = prefix + field.name();
      Field old =
          written.fields().stream().filter(f -> f.id() == field.id()).findAny().orElse(null);
      if (field.required() && (old == null ? field.initialDefault() == null : !old.required())) {
        throw changedSince("Column '" + name + "' became required");
      } else if (old != null && !isReadableAs(old.type(), field.type())) {
        throw changedSince(
            "Column '" + name + "' changed its type from " + old.type() + " to " + field.type());
      } else if (old != null) {
        checkFields(name + ".", old.type(), field.type());
      }
    }
  }

  /** Iceberg's promotions. Replacing a table can give a field id any other type. */
  private static boolean isReadableAs(Type written, Type now) {
    return written.equals(now)
        || switch (written.kind()) {
          case STRUCT, LIST, MAP -> now.kind() == written.kind();

          case DATE -> now.kind() == Type.Kind.TIMESTAMP || now.kind() == Type.Kind.TIMESTAMP_NS;
          default -> written.widensTo(now);
        };
  }

  public static CommitConflictException changedSince(String change) {
    return new CommitConflictException(
        change
            + " after these rows were written, so they are not committed. Undo that change, or"
            + " write the rows again for the new schema.");
  }
}
