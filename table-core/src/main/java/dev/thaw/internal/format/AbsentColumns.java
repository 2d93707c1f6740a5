package dev.thaw.internal.format;

import dev.thaw.error.CorruptFileException;
import dev.thaw.internal.data.value.DefaultValues;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.data.vector.StructVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.Field;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Supplies values for the fields that a file does not store.
 *
 * @param location the file, for errors
 * @param constants by field id, the scalar or null of each identity partition
 */
public record AbsentColumns(String location, Map<Integer, @Nullable Object> constants) {
  /** In a file without field ids, an identity partition's value overrides a mapped column. */
  public NameMapping restrict(NameMapping mapping) {
    return constants.isEmpty() ? mapping : mapping.without(constants.keySet());
  }

  /** A one-row vector with the value that the field has in every row of the file. */
  public Vector valueOf(Field field) {
    Vector vector = Vector.of(field.type(), 1);
    if (constants.containsKey(field.id())) {
      Scalars.append(vector, constants.get(field.id()));
    } else if (vector instanceof StructVector struct && holdsConstant(field)) {
      for (int i = 0; i < struct.fieldCount(); i++) {
        struct.field(i).appendFrom(valueOf(field.type().fields().get(i)), 0);
      }
      struct.endStruct();
    } else {
      Object value = DefaultValues.initial(field);
      if (value == null && field.required()) {
        throw new CorruptFileException(
            location,
            "it lacks the required column '" + field.name() + "' (field id " + field.id() + ")");
      }
      JavaValues.append(field, vector, value);
    }
    return vector;
  }

  private boolean holdsConstant(Field field) {
    return constants.get(field.id()) != null
        || field.type().fields().stream().anyMatch(this::holdsConstant);
  }
}
