package dev.thaw.internal.read.index;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/**
 * The top-level key columns in which several stored values count as one key. A look-up must give
 * the rounded value. The stored rows keep their own.
 *
 * @param steps by field id. A time is rounded down to a multiple of its step, in stored units. In a
 *     floating-point column, -0.0 becomes 0.0 whatever the step.
 */
public record KeyRounding(Map<Integer, Long> steps) {
  public static final KeyRounding NONE = new KeyRounding(Map.of());

  public KeyRounding {
    steps = new TreeMap<>(steps);
  }

  boolean isNone() {
    return steps.isEmpty();
  }

  boolean rounds(Field field) {
    return steps.containsKey(field.id());
  }

  Batch applyTo(StructType columns, Batch batch) {
    if (isNone()) {
      return batch;
    }
    Vector[] vectors = new Vector[batch.columnCount()];
    Arrays.setAll(vectors, i -> rounded(columns.field(i), batch.column(i)));
    return new Batch(vectors, batch.size());
  }

  private Vector rounded(Field field, Vector values) {
    Long step = steps.get(field.id());
    if (step == null) {
      return values;
    }
    Vector result = Vector.of(field.type(), values.size());
    for (int row = 0; row < values.size(); row++) {
      if (values.isNull(row)) {
        result.appendNull();
      } else if (values instanceof IntVector floats) {
        int bits = floats.get(row);
        ((IntVector) result).append(bits == Integer.MIN_VALUE ? 0 : bits);
      } else {
        long value = ((LongVector) values).get(row);
        if (field.type().isFloatingPoint()) {
          ((LongVector) result).append(value == Long.MIN_VALUE ? 0 : value);
        } else {
          ((LongVector) result).append(value - Math.floorMod(value, step));
        }
      }
    }
    return result;
  }
}
