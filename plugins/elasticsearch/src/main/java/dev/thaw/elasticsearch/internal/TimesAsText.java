package dev.thaw.elasticsearch.internal;

import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.logical.utils.LogicalTypeDuplicator;
import org.jspecify.annotations.Nullable;

/** Turns each TIME into a string, because Flink's JSON format would drop its milliseconds. */
final class TimesAsText {
  private TimesAsText() {}

  static boolean isNeeded(LogicalType type) {
    return LogicalTypeChecks.hasNested(type, part -> part instanceof TimeType);
  }

  static DataType type(DataType row) {
    LogicalTypeDuplicator replacer =
        new LogicalTypeDuplicator() {
          @Override
          public LogicalType visit(TimeType time) {
            return VarCharType.STRING_TYPE;
          }
        };
    return DataTypes.of(row.getLogicalType().accept(replacer));
  }

  static RowData row(List<LogicalType> types, RowData row) {
    Object[] fields = new Object[types.size()];
    Arrays.setAll(
        fields,
        at ->
            value(types.get(at), RowData.createFieldGetter(types.get(at), at).getFieldOrNull(row)));
    return GenericRowData.of(fields);
  }

  private static ArrayData array(LogicalType type, ArrayData array) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(type);
    Object[] elements = new Object[array.size()];
    Arrays.setAll(elements, at -> value(type, getter.getElementOrNull(array, at)));
    return new GenericArrayData(elements);
  }

  private static @Nullable Object value(LogicalType type, @Nullable Object value) {
    if (value == null || !isNeeded(type)) {
      return value;
    }
    List<LogicalType> parts = type.getChildren();
    if (value instanceof Integer millis) {
      LocalTime time = LocalTime.ofNanoOfDay(millis * 1_000_000L);
      return StringData.fromString(DateTimeFormatter.ISO_LOCAL_TIME.format(time));
    } else if (value instanceof MapData map) {
      ArrayData keys = array(parts.get(0), map.keyArray());
      ArrayData values =
          parts.size() == 1 ? map.valueArray() : array(parts.get(1), map.valueArray());
      return new Entries(map.size(), keys, values);
    }
    return type instanceof ArrayType
        ? array(parts.get(0), (ArrayData) value)
        : row(parts, (RowData) value);
  }

  private record Entries(
      @Override int size, @Override ArrayData keyArray, @Override ArrayData valueArray)
      implements MapData {}
}
