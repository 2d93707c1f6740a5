package dev.thaw.internal.data.vector;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.schema.DecimalType;
import dev.thaw.schema.Field;
import dev.thaw.schema.ListType;
import dev.thaw.schema.Type;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/**
 * A growing column of values in primitive arrays. A null takes a slot like any value.
 *
 * <ul>
 *   <li>{@link IntVector}: boolean (0 or 1), int, date, the bits of a float, unknown (always null)
 *   <li>{@link LongVector}: long, time, timestamps, the bits of a double, an unscaled decimal of up
 *       to 18 digits
 *   <li>{@link BytesVector}: string, uuid, fixed, binary, a longer unscaled decimal as 16
 *       big-endian bytes
 *   <li>{@link StructVector}: struct
 *   <li>{@link ListVector}: list, and map as a list of key and value structs
 * </ul>
 */
public abstract sealed class Vector
    permits IntVector, LongVector, BytesVector, StructVector, ListVector {
  /** The most digits of a decimal that a {@link LongVector} holds. */
  public static final int MAX_LONG_DIGITS = 18;

  private static final boolean[] NO_NULLS = {};

  int size;
  // Rows beyond this array's length are not null.
  private boolean[] nulls = NO_NULLS;
  private boolean hasNulls;

  public static Vector of(Type type, int capacity) {
    return switch (type.kind()) {
      case BOOLEAN, INT, DATE, FLOAT, UNKNOWN -> new IntVector(capacity);
      case LONG, DOUBLE, TIME, TIMESTAMP, TIMESTAMPTZ, TIMESTAMP_NS, TIMESTAMPTZ_NS ->
          new LongVector(capacity);
      case DECIMAL ->
          ((DecimalType) type).precision() <= MAX_LONG_DIGITS
              ? new LongVector(capacity)
              : new BytesVector(capacity);
      case STRING, UUID, FIXED, BINARY -> new BytesVector(capacity);
      case STRUCT -> new StructVector(allOf(type.fields(), capacity));
      case LIST -> new ListVector(of(((ListType) type).element().type(), capacity), capacity);
      case MAP -> new ListVector(new StructVector(allOf(type.fields(), capacity)), capacity);
      case OPAQUE ->
          throw new UnsupportedFeatureException(
              "Type "
                  + type
                  + " is not supported. Leave its column out of a query, and write the table with"
                  + " another engine.");
    };
  }

  public static Vector[] allOf(List<Field> fields, int capacity) {
    return fields.stream().map(field -> of(field.type(), capacity)).toArray(Vector[]::new);
  }

  public final int size() {
    return size;
  }

  public final boolean hasNulls() {
    return hasNulls;
  }

  public final boolean isNull(int row) {
    return row < nulls.length && nulls[row];
  }

  public final void appendNull() {
    appendPlaceholder();
    markNull(size - 1);
  }

  /** Turns a slot that was filled in bulk into a null. */
  public final void markNull(int row) {
    if (row >= nulls.length) {
      nulls = Arrays.copyOf(nulls, grown(nulls.length, row + 1));
    }
    nulls[row] = true;
    hasNulls = true;
  }

  /** Appends one row of a vector of the same type. */
  public final void appendFrom(Vector source, int row) {
    if (source.isNull(row)) {
      appendNull();
    } else {
      appendValueFrom(source, row);
    }
  }

  /** A copy of the first {@code count} of the given rows. */
  abstract Vector select(int[] rows, int count);

  static Vector[] selectAll(Vector[] vectors, int[] rows, int count) {
    Vector[] selected = new Vector[vectors.length];
    Arrays.setAll(selected, i -> vectors[i].select(rows, count));
    return selected;
  }

  /** Completes a selection whose values were copied in bulk. */
  final Vector withNullsOf(Vector source, int[] rows) {
    if (source.hasNulls) {
      nulls = new boolean[size];
      for (int i = 0; i < size; i++) {
        nulls[i] = source.isNull(rows[i]);
        hasNulls |= nulls[i];
      }
    }
    return this;
  }

  /** Empties the vector and keeps its arrays. */
  public void clear() {
    size = 0;
    if (hasNulls) {
      Arrays.fill(nulls, false);
      hasNulls = false;
    }
  }

  /** The approximate size of the values in bytes. */
  public abstract long usedBytes();

  abstract void appendPlaceholder();

  abstract void appendValueFrom(Vector source, int row);

  static int grown(int capacity, int needed) {
    return (int) Math.max(needed, Math.min(Integer.MAX_VALUE - 8, Math.max(16, 2L * capacity)));
  }
}
