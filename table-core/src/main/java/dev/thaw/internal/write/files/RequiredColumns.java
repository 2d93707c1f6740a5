package dev.thaw.internal.write.files;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.ListVector;
import dev.thaw.internal.data.vector.StructVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.Field;
import dev.thaw.schema.MapType;
import dev.thaw.schema.StructType;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Rejects nulls in required fields. */
public final class RequiredColumns {
  private RequiredColumns() {}

  /** Checks all fields of the rows that pass {@code checked}. */
  public static void check(StructType columns, Batch batch, IntPredicate checked) {
    for (int i = 0; i < columns.size(); i++) {
      check(columns.field(i), columns.field(i).name(), batch.column(i), checked);
    }
  }

  private static void check(Field field, String name, Vector vector, IntPredicate checked) {
    if (field.required()
        && vector.hasNulls()
        && IntStream.range(0, vector.size()).filter(checked).anyMatch(vector::isNull)) {
      throw new InvalidInputException(
          "Column '"
              + name
              + "' is NOT NULL, but a row has null in it. Filter such rows out, or give them a"
              + " value.");
    }
    List<Field> children = field.type().fields();
    if (vector instanceof StructVector struct) {
      for (int i = 0; i < children.size(); i++) {
        check(
            children.get(i),
            name + "." + children.get(i).name(),
            struct.field(i),
            checked.and(row -> !struct.isNull(row)));
      }
    } else if (vector instanceof ListVector list) {
      BitSet elements = new BitSet();
      IntStream.range(0, list.size())
          .filter(checked)
          .forEach(row -> elements.set(list.start(row), list.end(row)));
      for (int i = 0; i < children.size(); i++) {
        Vector child =
            field.type() instanceof MapType
                ? ((StructVector) list.elements()).field(i)
                : list.elements();
        check(children.get(i), name + "." + children.get(i).name(), child, elements::get);
      }
    }
  }
}
