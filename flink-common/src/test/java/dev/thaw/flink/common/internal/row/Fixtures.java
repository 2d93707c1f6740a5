package dev.thaw.flink.common.internal.row;

import dev.thaw.internal.data.value.Bytes;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.ListType;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.testing.RandomRows;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.table.types.utils.TypeConversions;

/** Types from text, and rows in Flink's external form, made without the code under test. */
public final class Fixtures {
  /** Every type as a column, and again inside a list, since Flink reads elements by other code. */
  static final StructType EVERYTHING = everything();

  private Fixtures() {}

  private static StructType everything() {
    Schema.Builder schema = Schema.builder();
    for (Field column : RandomRows.allTypesV3().columns()) {
      schema.column(column);
      if (!column.type().isNested()) {
        schema.optional(
            "list_of_" + column.name(),
            new ListType(Field.optional("element", column.type()).withRequired(column.required())));
      }
    }
    return schema.build().struct();
  }

  public static LogicalType flink(String type) {
    return LogicalTypeParser.parse(type, Fixtures.class.getClassLoader());
  }

  static RowType flinkRow(String type) {
    return (RowType) flink("ROW<c " + type + ">");
  }

  public static StructType column(Type type) {
    return Schema.builder().optional("c", type).build().struct();
  }

  public static DataStructureConverter<Object, Object> converter(RowType type) {
    var converter =
        DataStructureConverters.getConverter(TypeConversions.fromLogicalToDataType(type));
    converter.open(Fixtures.class.getClassLoader());
    return converter;
  }

  public static Object external(LogicalType type, Object value) {
    List<LogicalType> children = type.getChildren();
    if (value instanceof Row row) {
      return org.apache.flink.types.Row.of(
          IntStream.range(0, row.size())
              .mapToObj(i -> external(children.get(i), row.get(i)))
              .toArray());
    } else if (value instanceof List<?> list) {
      Class<?> element =
          TypeConversions.fromLogicalToDataType(type).getConversionClass().getComponentType();
      return list.stream()
          .map(item -> external(children.get(0), item))
          .toArray(size -> (Object[]) Array.newInstance(element, size));
    } else if (value instanceof Map<?, ?> map) {
      Map<Object, Object> copy = new HashMap<>();
      map.forEach((k, v) -> copy.put(external(children.get(0), k), external(children.get(1), v)));
      return copy;
    } else if (value instanceof UUID id) {
      return HexFormat.of().parseHex(id.toString().replace("-", ""));
    }
    return value instanceof ByteBuffer bytes ? Bytes.copyOf(bytes).array() : value;
  }

  /** Flink's equality tells rows with field names from rows without. */
  static Object positional(Object value) {
    if (value instanceof org.apache.flink.types.Row row) {
      return IntStream.range(0, row.getArity()).mapToObj(i -> positional(row.getField(i))).toList();
    } else if (value instanceof Object[] array) {
      return Arrays.stream(array).map(Fixtures::positional).toList();
    } else if (value instanceof Map<?, ?> map) {
      Map<Object, Object> copy = new HashMap<>();
      map.forEach((k, v) -> copy.put(positional(k), positional(v)));
      return copy;
    }
    return value instanceof byte[] bytes ? Bytes.wrap(bytes) : value;
  }
}
