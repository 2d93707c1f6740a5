package dev.thaw.cli.internal.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.cli.internal.output.JsonValues;
import dev.thaw.row.ChangeKind;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Flink's result rows, in the JSON form that a table's rows have. */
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

  static ObjectNode struct(LogicalType type, Row row) {
    List<String> names = LogicalTypeChecks.getFieldNames(type);
    List<LogicalType> types = type.getChildren();
    ObjectNode object = JsonValues.object();
    for (int i = 0; i < names.size(); i++) {
      object.set(names.get(i), value(types.get(i), row.getField(i)));
    }
    return object;
  }

  private static JsonNode value(LogicalType type, @Nullable Object value) {
    if (value instanceof Row row) {
      return struct(type, row);
    } else if (value != null && type.is(LogicalTypeRoot.ARRAY)) {
      Object elements = value instanceof List<?> list ? list.toArray() : value;
      ArrayNode array = JsonValues.array();
      for (int i = 0; i < Array.getLength(elements); i++) {
        array.add(value(type.getChildren().get(0), Array.get(elements, i)));
      }
      return array;
    } else if (value instanceof Map<?, ?> entries
        && type.isAnyOf(LogicalTypeRoot.MAP, LogicalTypeRoot.MULTISET)) {
      ObjectNode object = JsonValues.object();
      entries.forEach(
          (key, entry) ->
              JsonValues.putEntry(
                  object,
                  value(type.getChildren().get(0), key),
                  type.is(LogicalTypeRoot.MAP)
                      ? value(type.getChildren().get(1), entry)
                      : JsonValues.scalar(entry)));
      return object;
    }
    return JsonValues.scalar(value);
  }
}
