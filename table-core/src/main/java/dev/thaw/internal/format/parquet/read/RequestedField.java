package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.schema.Field;
import org.jspecify.annotations.Nullable;

/** A requested field of a row or struct, and where its values come from. */
sealed interface RequestedField {
  /**
   * Fills or validates the slots from {@code start} up to {@code end}, once the parent's are known.
   *
   * @param parent null where the parent is never null
   */
  void complete(Vector target, @Nullable Vector parent, int start, int end);

  record Stored(Field field, FieldReader reader) implements RequestedField {
    @Override
    public void complete(Vector target, @Nullable Vector parent, int start, int end) {
      MalformedException.check(
          target.size() == end, "its columns disagree on the number of values");
      boolean parentHasNulls = parent != null && parent.hasNulls();
      if (!parentHasNulls && !(field.required() && target.hasNulls())) {
        return;
      }
      for (int slot = start; slot < end; slot++) {
        if (parent != null && parent.isNull(slot)) {
          MalformedException.check(
              target.isNull(slot), "its columns disagree on where a struct is null");
        } else if (field.required() && target.isNull(slot)) {
          throw new MalformedException(
              "the required column '%s' (field id %s) has a null"
                  .formatted(field.name(), field.id()));
        }
      }
    }
  }

  /** A field that the file lacks; {@code value} has one row. */
  record Absent(Vector value) implements RequestedField {
    @Override
    public void complete(Vector target, @Nullable Vector parent, int start, int end) {
      for (int slot = start; slot < end; slot++) {
        if (parent != null && parent.isNull(slot)) {
          target.appendNull();
        } else {
          target.appendFrom(value, 0);
        }
      }
    }
  }
}
