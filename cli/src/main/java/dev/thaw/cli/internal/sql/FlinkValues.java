package dev.thaw.cli.internal.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.cli.internal.output.JsonValues;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.FixedType;
import dev.thaw.schema.ListType;
import dev.thaw.schema.MapType;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * Converts Flink's result rows to the same JSON values that {@code thaw scan} prints. Flink has no
 * UUID type, so this decides which {@code BINARY(16)} values are UUIDs.
 */
public final class FlinkValues {
  /** For a result in which no column can hold UUIDs. */
  static final FlinkValues PLAIN = new FlinkValues(List.of(), "");

  private final Set<String> uuids = new HashSet<>();
  private final Set<String> others = new HashSet<>();
  private final boolean castsToBinary;

  /** {@code tables} are those that the query reads. */
  FlinkValues(List<Schema> tables, String sql) {
    tables.forEach(schema -> collect("", schema.struct()));
    Tokens tokens = new Tokens(sql);
    castsToBinary =
        IntStream.range(0, tokens.size())
            .anyMatch(
                i ->
                    tokens.has(i, "BINARY ( 16") || (tokens.has(i, "X") && tokens.isString(i + 1)));
  }

  public static ChangeKind kind(Row row) {
    return ChangeKind.valueOf(row.getKind().name());
  }

  ObjectNode struct(LogicalType type, Row row) {
    List<String> names = LogicalTypeChecks.getFieldNames(type);
    List<LogicalType> types = type.getChildren();
    ObjectNode object = JsonValues.object();
    for (int i = 0; i < names.size(); i++) {
      object.set(names.get(i), value(types.get(i), row.getField(i), names.get(i)));
    }
    return object;
  }

  private JsonNode value(LogicalType type, @Nullable Object value, String name) {
    if (value instanceof Row row) {
      return struct(type, row);
    } else if (value instanceof byte[] bytes
        && bytes.length == 16
        && type.is(LogicalTypeRoot.BINARY)
        && holdsUuids(name)) {
      ByteBuffer halves = ByteBuffer.wrap(bytes);
      return JsonValues.scalar(new UUID(halves.getLong(), halves.getLong()));
    } else if (value != null && type.is(LogicalTypeRoot.ARRAY)) {
      Object elements = value instanceof List<?> list ? list.toArray() : value;
      ArrayNode array = JsonValues.array();
      for (int i = 0; i < Array.getLength(elements); i++) {
        array.add(value(type.getChildren().get(0), Array.get(elements, i), name));
      }
      return array;
    } else if (value instanceof Map<?, ?> entries
        && type.isAnyOf(LogicalTypeRoot.MAP, LogicalTypeRoot.MULTISET)) {
      ObjectNode object = JsonValues.object();
      entries.forEach(
          (key, entry) ->
              JsonValues.putEntry(
                  object,
                  value(type.getChildren().get(0), key, name),
                  type.is(LogicalTypeRoot.MAP)
                      ? value(type.getChildren().get(1), entry, name)
                      : JsonValues.scalar(entry)));
      return object;
    }
    return JsonValues.scalar(value);
  }

  private void collect(String name, Type type) {
    if (type instanceof StructType struct) {
      struct.fields().forEach(field -> collect(field.name(), field.type()));
    } else if (type instanceof ListType list) {
      collect(name, list.element().type());
    } else if (type instanceof MapType map) {
      collect(name, map.key().type());
      collect(name, map.value().type());
    } else if (type.equals(Types.UUID)) {
      uuids.add(name);
    } else if (type.equals(new FixedType(16))) {
      others.add(name);
    }
  }

  /**
   * Whether a column or field holds UUIDs. An unknown name, such as an alias, does if the query has
   * no other source of {@code BINARY(16)} values.
   */
  private boolean holdsUuids(String name) {
    return uuids.contains(name)
        ? !others.contains(name)
        : !uuids.isEmpty() && others.isEmpty() && !castsToBinary;
  }
}
