package dev.thaw.internal.write.flush;

import dev.thaw.schema.Field;
import dev.thaw.schema.ListType;
import dev.thaw.schema.MapType;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.util.List;

/** The schema in which changes that were written with an earlier one meet the table's rows. */
final class MergeSchema {
  private MergeSchema() {}

  /**
   * The written fields with their current types. A dropped field is optional: new files lack it.
   */
  static Schema of(Schema written, Schema current) {
    return adapt(written, current, true);
  }

  /** Whether some field has a wider type now, so that the table's rows do not fit the changes. */
  static boolean isWidened(Schema written, Schema current) {
    return !adapt(written, current, false).equals(adapt(written, current, true));
  }

  private static Schema adapt(Schema written, Schema current, boolean widens) {
    return new Schema(
        written.id(),
        (StructType) adapt(written.struct(), current.struct(), widens),
        written.keyIds());
  }

  private static Type adapt(Type written, Type current, boolean widens) {
    if (!written.isNested()) {
      // An unknown field holds no values, so one that has got a type counts as added.
      return widens && !written.equals(Types.UNKNOWN) ? current : written;
    }
    List<Field> fields =
        written.fields().stream().map(field -> adapt(field, current, widens)).toList();
    return written instanceof ListType
        ? new ListType(fields.get(0))
        : written instanceof MapType
            ? new MapType(fields.get(0), fields.get(1))
            : new StructType(fields);
  }

  private static Field adapt(Field written, Type parent, boolean widens) {
    return parent.fields().stream()
        .filter(now -> now.id() == written.id())
        .findAny()
        .map(
            now ->
                written
                    .withType(adapt(written.type(), now.type(), widens))
                    .withRequired(written.required() && now.required()))
        .orElse(written.withRequired(false));
  }
}
