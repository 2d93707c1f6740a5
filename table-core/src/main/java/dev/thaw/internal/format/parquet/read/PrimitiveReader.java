package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.internal.format.parquet.read.ValueConversions.ValueConversion;
import dev.thaw.schema.Type;
import org.jspecify.annotations.Nullable;

/** Decodes a column's non-null values contiguously, then spreads them out to insert the nulls. */
final class PrimitiveReader implements FieldReader {
  private final ColumnReader column;
  private final Type type;
  private final EnclosingList scope;
  private final ValueConversion conversion;
  private final @Nullable Vector unconverted;

  PrimitiveReader(ColumnReader column, Type type, EnclosingList scope, ValueConversion conversion) {
    this.column = column;
    this.type = type;
    this.scope = scope;
    this.conversion = conversion;
    this.unconverted =
        conversion.equals(ValueConversion.NONE) ? null : column.column().physical().newVector(0);
  }

  @Override
  public Levels read(RowSelection rows, Vector target) {
    int start = target.size();
    Levels levels = column.read(rows, unconverted == null ? target : unconverted);
    if (unconverted != null) {
      convert(unconverted, target);
    }
    if (levels.valueCount() < levels.count()) {
      insertNulls(levels, target, start);
    }
    return levels;
  }

  private void convert(Vector stored, Vector target) {
    try {
      conversion.apply(stored, target);
    } catch (ArithmeticException e) {
      throw new MalformedException(
          "column '" + column.column().name() + "' has a value that does not fit the type " + type,
          e);
    }
    stored.clear();
  }

  private void insertNulls(Levels levels, Vector target, int start) {
    int defined = column.column().maxDefinition();
    int valuesEnd = target.size();
    int end = start;
    for (int entry = 0; entry < levels.count(); entry++) {
      int definition = levels.definition(entry);
      if (definition >= scope.definition()) {
        if (definition < defined) {
          target.markNull(end);
        }
        end++;
      }
    }
    // Going backwards overwrites no value that has yet to move, and can stop at the first null.
    int from = valuesEnd;
    if (target instanceof IntVector ints) {
      ints.extend(end - valuesEnd);
      int[] values = ints.values();
      for (int slot = end - 1; slot >= from; slot--) {
        values[slot] = target.isNull(slot) ? 0 : values[--from];
      }
    } else if (target instanceof LongVector longs) {
      longs.extend(end - valuesEnd);
      long[] values = longs.values();
      for (int slot = end - 1; slot >= from; slot--) {
        values[slot] = target.isNull(slot) ? 0 : values[--from];
      }
    } else {
      BytesVector bytes = (BytesVector) target;
      while (bytes.size() < end) {
        bytes.appendUnfilled(0);
      }
      int[] offsets = bytes.offsets();
      for (int slot = end - 1; slot >= from; slot--) {
        offsets[slot + 1] = offsets[target.isNull(slot) ? from : from--];
      }
    }
  }
}
