package dev.thaw.flink.testing;

import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.JavaScalars;
import dev.thaw.row.Row;
import dev.thaw.schema.DecimalType;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Thaw's rows to and from Flink's, in the types of {@link FlinkTypes#toFlink}. */
public final class FlinkRows {
  private FlinkRows() {}

  /** An insert. Times lose their digits beyond milliseconds. */
  public static GenericRowData toRowData(StructType type, Row row) {
    return toRowData(type, RowKind.INSERT, row);
  }

  public static GenericRowData toRowData(StructType type, RowKind kind, Row row) {
    GenericRowData data = new GenericRowData(kind, type.size());
    for (int i = 0; i < type.size(); i++) {
      data.setField(i, toFlink(type.field(i).type(), row.get(i)));
    }
    return data;
  }

  public static Row fromRowData(StructType type, RowData data) {
    Object[] values = new Object[type.size()];
    for (int i = 0; i < values.length; i++) {
      Type field = type.field(i).type();
      values[i] =
          fromFlink(
              field, RowData.createFieldGetter(FlinkTypes.toFlink(field), i).getFieldOrNull(data));
    }
    return Row.of(values);
  }

  /** A bounded stream of inserts, in order. */
  public static DataStream<RowData> stream(
      StreamExecutionEnvironment env, StructType type, List<Row> rows) {
    List<RowData> data = rows.stream().<RowData>map(row -> toRowData(type, row)).toList();
    return env.fromData(data, InternalTypeInfo.of(FlinkTypes.toFlink(type))).setParallelism(1);
  }

  /** The rows as Flink can hold them: with times cut to milliseconds. */
  public static List<Row> withMillisecondTimes(StructType type, List<Row> rows) {
    return rows.stream().map(row -> fromRowData(type, toRowData(type, row))).toList();
  }

  private static @Nullable Object toFlink(Type type, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    return switch (type.kind()) {
      case DECIMAL ->
          DecimalData.fromBigDecimal(
              (BigDecimal) value, ((DecimalType) type).precision(), ((DecimalType) type).scale());
      case DATE -> (int) ((LocalDate) value).toEpochDay();
      case TIME -> (int) (((LocalTime) value).toNanoOfDay() / 1_000_000);
      case TIMESTAMP, TIMESTAMP_NS -> TimestampData.fromLocalDateTime((LocalDateTime) value);
      case TIMESTAMPTZ, TIMESTAMPTZ_NS -> TimestampData.fromInstant((Instant) value);
      case STRING -> StringData.fromString((String) value);
      case UUID, FIXED, BINARY ->
          ((Bytes) JavaScalars.fromJava(Field.required("value", type), value)).array();
      case STRUCT -> toRowData((StructType) type, (Row) value);
      case LIST ->
          new GenericArrayData(
              ((List<?>) value)
                  .stream()
                      .map(element -> toFlink(type.fields().get(0).type(), element))
                      .toArray());
      case MAP -> {
        Map<Object, Object> map = new LinkedHashMap<>();
        ((Map<?, ?>) value)
            .forEach(
                (k, v) ->
                    map.put(
                        toFlink(type.fields().get(0).type(), k),
                        toFlink(type.fields().get(1).type(), v)));
        yield new GenericMapData(map);
      }
      default -> value;
    };
  }

  private static @Nullable Object fromFlink(Type type, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    return switch (type.kind()) {
      case DECIMAL -> ((DecimalData) value).toBigDecimal();
      case DATE -> LocalDate.ofEpochDay((Integer) value);
      case TIME -> LocalTime.ofNanoOfDay((Integer) value * 1_000_000L);
      case TIMESTAMP, TIMESTAMP_NS -> ((TimestampData) value).toLocalDateTime();
      case TIMESTAMPTZ, TIMESTAMPTZ_NS -> ((TimestampData) value).toInstant();
      case STRING -> value.toString();
      case UUID, FIXED, BINARY -> JavaScalars.toJava(type, Bytes.wrap(((byte[]) value).clone()));
      case STRUCT -> fromRowData((StructType) type, (RowData) value);
      case LIST -> elements(type.fields().get(0).type(), (ArrayData) value);
      case MAP -> {
        List<Object> keys = elements(type.fields().get(0).type(), ((MapData) value).keyArray());
        List<Object> values = elements(type.fields().get(1).type(), ((MapData) value).valueArray());
        Map<Object, Object> map = new LinkedHashMap<>();
        IntStream.range(0, keys.size()).forEach(i -> map.put(keys.get(i), values.get(i)));
        yield map;
      }
      default -> value;
    };
  }

  private static List<Object> elements(Type type, ArrayData array) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(FlinkTypes.toFlink(type));
    return IntStream.range(0, array.size())
        .mapToObj(i -> fromFlink(type, getter.getElementOrNull(array, i)))
        .toList();
  }
}
