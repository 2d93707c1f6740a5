package dev.thaw.flink.common.internal.row;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.ListVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.StructVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.Type;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import org.apache.flink.table.data.columnar.vector.ColumnVector;
import org.apache.flink.table.data.columnar.vector.VectorizedColumnBatch;
import org.apache.flink.table.runtime.typeutils.MapDataSerializer;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Checks the vectors of one column against its Flink type, and wraps them for Flink. */
record ColumnView(TypePair pair, List<ColumnView> children) {
  static ColumnView of(TypePair pair) {
    pair.checkReadable();
    return new ColumnView(pair, pair.children().stream().map(ColumnView::of).toList());
  }

  static VectorizedColumnBatch overAll(
      List<ColumnView> columns, IntFunction<Vector> vectors, IntPredicate mayBeNull) {
    ColumnVector[] wrapped = new ColumnVector[columns.size()];
    Arrays.setAll(wrapped, i -> columns.get(i).over(vectors.apply(i), mayBeNull));
    return new VectorizedColumnBatch(wrapped);
  }

  private ColumnVector over(Vector vector, IntPredicate mayBeNull) {
    if (!pair.flink().isNullable() && vector.hasNulls()) {
      checkNoNulls(vector, mayBeNull);
    }
    return switch (pair.table().kind()) {
      case BOOLEAN, INT, DATE, FLOAT -> new FlinkVectors.Ints(checkRange((IntVector) vector));
      case LONG, DOUBLE -> new FlinkVectors.Longs((LongVector) vector);
      case DECIMAL -> new FlinkVectors.Numbers(vector, pair);
      case TIME -> new FlinkVectors.TimesOfDay((LongVector) vector);
      case TIMESTAMP, TIMESTAMPTZ, TIMESTAMP_NS, TIMESTAMPTZ_NS ->
          FlinkVectors.Timestamps.of((LongVector) vector, pair);
      case STRING -> new FlinkVectors.Strings((BytesVector) vector);
      case UUID, FIXED, BINARY -> new FlinkVectors.Binaries((BytesVector) vector);
      case UNKNOWN, OPAQUE -> row -> true;
      case STRUCT -> {
        StructVector struct = (StructVector) vector;
        yield new FlinkVectors.Rows(struct, overAll(children, struct::field, struct::isNull));
      }
      case LIST -> {
        ListVector list = (ListVector) vector;
        yield new FlinkVectors.Lists(list, children.get(0).over(list.elements(), row -> false));
      }
      case MAP -> {
        ListVector list = (ListVector) vector;
        StructVector entries = (StructVector) list.elements();
        ColumnView key = children.get(0);
        ColumnView value = children.get(1);
        yield new FlinkVectors.Maps(
            list,
            key.over(entries.field(0), row -> false),
            value.over(entries.field(1), row -> false),
            new MapDataSerializer(key.pair.flink(), value.pair.flink()));
      }
    };
  }

  // Flink's generated code skips the null check on a NOT NULL column, and would read a zero.
  private void checkNoNulls(Vector vector, IntPredicate mayBeNull) {
    for (int row = 0; row < vector.size(); row++) {
      if (vector.isNull(row) && !mayBeNull.test(row)) {
        throw pair.cannotRead("a null");
      }
    }
  }

  void checkExactTimes(Vector vector) {
    if (vector instanceof ListVector list) {
      // A map's elements are structs of its two children.
      (pair.table().kind() == Type.Kind.LIST ? children.get(0) : this)
          .checkExactTimes(list.elements());
    } else if (vector instanceof StructVector struct) {
      for (int i = 0; i < children.size(); i++) {
        children.get(i).checkExactTimes(struct.field(i));
      }
    } else if (pair.table().kind() == Type.Kind.TIME) {
      for (int row = 0; row < vector.size(); row++) {
        long micros = ((LongVector) vector).get(row);
        if (micros % 1000 != 0 && !vector.isNull(row)) {
          throw new InvalidInputException(
              ("Column '%s' holds the time %s, but Flink keeps only milliseconds, so this"
                      + " statement would store another value. Leave the column out of the"
                      + " statement, or use an engine that keeps microseconds.")
                  .formatted(pair.column(), LocalTime.MIDNIGHT.plusNanos(micros * 1000)));
        }
      }
    }
  }

  private IntVector checkRange(IntVector vector) {
    boolean tiny = pair.flink().is(LogicalTypeRoot.TINYINT);
    if (tiny || pair.flink().is(LogicalTypeRoot.SMALLINT)) {
      for (int row = 0; row < vector.size(); row++) {
        int value = vector.get(row);
        if (value != (tiny ? (byte) value : (short) value) && !vector.isNull(row)) {
          throw pair.cannotRead(value);
        }
      }
    }
    return vector;
  }
}
