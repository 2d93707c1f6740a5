package dev.thaw.internal.data.vector;

import static java.util.Objects.requireNonNull;

import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The path to a primitive field in a batch: a column, or a field inside structs. */
public record Leaf(Field field, List<Integer> positions) implements Serializable {
  /** Returns null if the field is absent, or inside a list or map. */
  public static @Nullable Leaf find(StructType struct, int fieldId) {
    for (int i = 0; i < struct.size(); i++) {
      Field field = struct.field(i);
      if (field.id() == fieldId) {
        return new Leaf(field, List.of(i));
      }
      Leaf inner = field.type() instanceof StructType child ? find(child, fieldId) : null;
      if (inner != null) {
        return new Leaf(
            inner.field, Stream.concat(Stream.of(i), inner.positions.stream()).toList());
      }
    }
    return null;
  }

  public static Leaf of(StructType struct, int fieldId) {
    return requireNonNull(find(struct, fieldId), () -> "No field " + fieldId + " in " + struct);
  }

  public Type type() {
    return field.type();
  }

  public Vector in(Batch batch) {
    Vector vector = batch.column(positions.get(0));
    for (int i = 1; i < positions.size(); i++) {
      vector = ((StructVector) vector).field(positions.get(i));
    }
    return vector;
  }
}
