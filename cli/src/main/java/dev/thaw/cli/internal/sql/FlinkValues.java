package dev.thaw.cli.internal.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.cli.internal.output.JsonValues;
import dev.thaw.row.ChangeKind;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Converts Flink's result rows to the same JSON values that {@code thaw scan} prints. */
public final class FlinkValues {
  private FlinkValues() {}

  public static ChangeKind kind(Row row) {
    return switch (row.getKind()) {
      case INSERT -> ChangeKind.INSERT;
      case UPDATE_BEFORE -> ChangeKind.UPDATE_BEFORE;
      case UPDATE_AFTER -> ChangeKind.UPDATE_AFTER;
      case DELETE -> ChangeKind.DELETE;
    };
  }

  /** {@code uuids} tests by a field's name whether its {@code BINARY(16)} values are UUIDs. */
  static ObjectNode struct(LogicalType type, Row row, Predicate<String> uuids) {
    List<String> names = LogicalTypeChecks.getFieldNames(type);
    List<LogicalType> types = type.getChildren();
    ObjectNode object = JsonValues.object();
    for (int i = 0; i < names.size(); i++) {
      object.set(names.get(i), value(types.get(i), row.getField(i), names.get(i), uuids));
    }
    return object;
  }

  private static JsonNode value(
      LogicalType type, @Nullable Object value, String name, Predicate<String> uuids) {
    if (value instanceof Row row) {
      return struct(type, row, uuids);
    } else if (value instanceof byte[] bytes
        && bytes.length == 16
        && type.is(LogicalTypeRoot.BINARY)
        && uuids.test(name)) {
      ByteBuffer halves = ByteBuffer.wrap(bytes);
      return JsonValues.scalar(new UUID(halves.getLong(), halves.getLong()));
    } else if (value != null && type.is(LogicalTypeRoot.ARRAY)) {
      Object elements = value instanceof List<?> list ? list.toArray() : value;
      ArrayNode array = JsonValues.array();
      for (int i = 0; i < Array.getLength(elements); i++) {
        array.add(value(type.getChildren().get(0), Array.get(elements, i), name, uuids));
      }
      return array;
    } else if (value instanceof Map<?, ?> entries
        && type.isAnyOf(LogicalTypeRoot.MAP, LogicalTypeRoot.MULTISET)) {
      ObjectNode object = JsonValues.object();
      entries.forEach(
          (key, entry) ->
              JsonValues.putEntry(
                  object,
                  value(type.getChildren().get(0), key, name, uuids),
                  type.is(LogicalTypeRoot.MAP)
                      ? value(type.getChildren().get(1), entry, name, uuids)
                      : JsonValues.scalar(entry)));
      return object;
    }
    return JsonValues.scalar(value);
  }
}
