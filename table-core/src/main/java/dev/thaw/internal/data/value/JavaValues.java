package dev.thaw.internal.data.value;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.ListVector;
import dev.thaw.internal.data.vector.StructVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.ListType;
import dev.thaw.schema.MapType;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Converts between vectors and the rows of the public API. */
public final class JavaValues {
  private JavaValues() {}

  public static Row row(StructType type, Batch batch, int row) {
    @Nullable Object[] values = new Object[type.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = get(type.field(i).type(), batch.column(i), row);
    }
    return Row.of(values);
  }

  public static @Nullable Object get(Type type, Vector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    } else if (type instanceof StructType struct) {
      @Nullable Object[] values = new Object[struct.size()];
      for (int i = 0; i < values.length; i++) {
        values[i] = get(struct.field(i).type(), ((StructVector) vector).field(i), row);
      }
      return Row.of(values);
    } else if (type instanceof ListType list) {
      ListVector lists = (ListVector) vector;
      List<@Nullable Object> values = new ArrayList<>();
      for (int i = lists.start(row); i < lists.end(row); i++) {
        values.add(get(list.element().type(), lists.elements(), i));
      }
      return Collections.unmodifiableList(values);
    } else if (type instanceof MapType map) {
      ListVector lists = (ListVector) vector;
      StructVector entries = (StructVector) lists.elements();
      Map<@Nullable Object, @Nullable Object> values = new LinkedHashMap<>();
      for (int i = lists.start(row); i < lists.end(row); i++) {
        values.put(
            get(map.key().type(), entries.field(0), i),
            get(map.value().type(), entries.field(1), i));
      }
      return Collections.unmodifiableMap(values);
    }
    return JavaScalars.toJava(type, requireNonNull(Scalars.get(type, vector, row)));
  }

  /** Appends a row. It checks types but not nulls. After a failure the batch is unusable. */
  public static void appendRow(StructType type, Batch batch, Row row) {
    if (row.size() != type.size()) {
      throw new InvalidInputException(
          "The row %s has %s values. Give one for each of %s."
              .formatted(row, row.size(), type.names()));
    }
    for (int i = 0; i < type.size(); i++) {
      append(type.field(i), batch.column(i), row.get(i));
    }
    batch.endRow();
  }

  public static void append(Field field, Vector vector, @Nullable Object value) {
    Type type = field.type();
    if (value == null) {
      vector.appendNull();
    } else if (!type.isNested()) {
      Scalars.append(vector, JavaScalars.fromJava(field, value));
    } else if (type instanceof StructType struct
        && value instanceof Row row
        && row.size() == struct.size()) {
      for (int i = 0; i < struct.size(); i++) {
        append(struct.field(i), ((StructVector) vector).field(i), row.get(i));
      }
      ((StructVector) vector).endStruct();
    } else if (type instanceof ListType list && value instanceof List<?> elements) {
      for (Object element : elements) {
        append(list.element(), ((ListVector) vector).elements(), element);
      }
      ((ListVector) vector).endList(elements.size());
    } else if (type instanceof MapType map && value instanceof Map<?, ?> pairs) {
      StructVector entries = (StructVector) ((ListVector) vector).elements();
      for (Map.Entry<?, ?> pair : pairs.entrySet()) {
        append(map.key(), entries.field(0), pair.getKey());
        append(map.value(), entries.field(1), pair.getValue());
        entries.endStruct();
      }
      ((ListVector) vector).endList(pairs.size());
    } else {
      throw JavaScalars.mismatch(field, value);
    }
  }
}
