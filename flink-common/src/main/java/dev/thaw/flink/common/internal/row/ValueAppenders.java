package dev.thaw.flink.common.internal.row;

import dev.thaw.internal.data.value.TimeUnits;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.ListVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.StructVector;
import java.util.List;
import java.util.UUID;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** The appender for each pair of types. */
final class ValueAppenders {
  private static final int MILLIS_PER_DAY = 86_400_000;

  private interface IntGetter {
    int get(RowData row, int position);
  }

  private ValueAppenders() {}

  static ValueAppender[] allOf(List<TypePair> pairs) {
    return pairs.stream().map(ValueAppenders::of).toArray(ValueAppender[]::new);
  }

  private static ValueAppender of(TypePair pair) {
    pair.checkWritable();
    return switch (pair.table().kind()) {
      case BOOLEAN -> SimpleAppender.BOOLEAN;
      case INT, DATE -> {
        IntGetter getter = intGetter(pair.flink());
        yield pair.flink().isAnyOf(LogicalTypeRoot.INTEGER, LogicalTypeRoot.DATE)
            ? SimpleAppender.INT
            : (row, i, out) -> ((IntVector) out).append(getter.get(row, i));
      }
      case LONG -> {
        IntGetter getter = intGetter(pair.flink());
        yield pair.flink().is(LogicalTypeRoot.BIGINT)
            ? SimpleAppender.LONG
            : (row, i, out) -> ((LongVector) out).append(getter.get(row, i));
      }
      case FLOAT ->
          (row, i, out) -> ((IntVector) out).append(Float.floatToIntBits(row.getFloat(i)));
      case DOUBLE ->
          pair.flink().is(LogicalTypeRoot.FLOAT)
              ? (row, i, out) -> ((LongVector) out).append(Double.doubleToLongBits(row.getFloat(i)))
              : SimpleAppender.DOUBLE;
      case DECIMAL -> new DecimalAppender(pair);
      case TIME -> time(pair);
      case TIMESTAMP, TIMESTAMPTZ, TIMESTAMP_NS, TIMESTAMPTZ_NS -> timestamp(pair);
      case STRING -> SimpleAppender.STRING;
      case UUID, FIXED -> fixed(pair);
      case BINARY -> (row, i, out) -> ((BytesVector) out).append(row.getBinary(i));
      case UNKNOWN, OPAQUE ->
          (row, i, out) -> {
            throw pair.cannotStore("anything but null");
          };
      case STRUCT -> struct(pair, allOf(pair.children()));
      case LIST -> list(of(pair.children().get(0)));
      case MAP -> map(of(pair.children().get(0)), of(pair.children().get(1)));
    };
  }

  private static IntGetter intGetter(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case TINYINT -> RowData::getByte;
      case SMALLINT -> RowData::getShort;
      default -> RowData::getInt;
    };
  }

  private static ValueAppender time(TypePair pair) {
    return (row, i, out) -> {
      int millis = row.getInt(i);
      if (millis < 0 || millis >= MILLIS_PER_DAY) {
        throw pair.cannotStore(millis + " ms after midnight");
      }
      ((LongVector) out).append(millis * 1000L);
    };
  }

  private static ValueAppender timestamp(TypePair pair) {
    int precision = LogicalTypeChecks.getPrecision(pair.flink());
    long unitsPerMilli = TimeUnits.unitsPerSecond(pair.table()) / 1000;
    int nanosPerUnit = (int) (1_000_000 / unitsPerMilli);
    return (row, i, out) -> {
      TimestampData value = row.getTimestamp(i, precision);
      // Borrowing a millisecond avoids an intermediate overflow for the earliest values.
      long borrowed = value.getMillisecond() < 0 ? 1 : 0;
      long fraction = value.getNanoOfMillisecond() / nanosPerUnit - borrowed * unitsPerMilli;
      try {
        ((LongVector) out)
            .append(
                Math.addExact(
                    Math.multiplyExact(value.getMillisecond() + borrowed, unitsPerMilli),
                    fraction));
      } catch (ArithmeticException e) {
        throw pair.cannotStore(value + ", which is out of its range");
      }
    };
  }

  private static ValueAppender fixed(TypePair pair) {
    int length = pair.fixedLength();
    return (row, i, out) -> {
      byte[] value = row.getBinary(i);
      if (value.length != length) {
        throw pair.cannotStore("a value of " + value.length + " bytes");
      }
      ((BytesVector) out).append(value);
    };
  }

  private static ValueAppender struct(TypePair pair, ValueAppender[] fields) {
    return (row, i, out) -> {
      RowData value = row.getRow(i, fields.length);
      if (value.getArity() != fields.length) {
        throw pair.cannotStore("a row of " + value.getArity() + " fields");
      }
      StructVector struct = (StructVector) out;
      for (int f = 0; f < fields.length; f++) {
        fields[f].appendOrNull(value, f, struct.field(f));
      }
      struct.endStruct();
    };
  }

  private static ValueAppender list(ValueAppender element) {
    return (row, i, out) -> {
      ListVector list = (ListVector) out;
      RowData elements = new ArrayAsRow(row.getArray(i));
      for (int e = 0; e < elements.getArity(); e++) {
        element.appendOrNull(elements, e, list.elements());
      }
      list.endList(elements.getArity());
    };
  }

  private static ValueAppender map(ValueAppender key, ValueAppender value) {
    return (row, i, out) -> {
      MapData map = row.getMap(i);
      RowData keys = new ArrayAsRow(map.keyArray());
      RowData values = new ArrayAsRow(map.valueArray());
      ListVector list = (ListVector) out;
      StructVector entries = (StructVector) list.elements();
      for (int e = 0; e < map.size(); e++) {
        key.appendOrNull(keys, e, entries.field(0));
        value.appendOrNull(values, e, entries.field(1));
        entries.endStruct();
      }
      list.endList(map.size());
    };
  }
}
