package dev.thaw.cli.internal.output;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.ListType;
import dev.thaw.schema.MapType;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Converts the rows of the Java API to JSON values, and prints them. */
public final class TableRows {
  private final StructType columns;
  private final Printer printer;
  private final Function<Object, JsonNode> scalars;

  public TableRows(StructType columns, Format format, boolean changes, Output out) {
    this.columns = columns;
    this.printer = format.printer(columns.names(), changes, out);
    // By default, Flink's debezium-json format expects a space between date and time.
    this.scalars =
        format == Format.DEBEZIUM_JSON ? TableRows::withSqlTimestamps : JsonValues::scalar;
  }

  public void print(Row row) {
    print(ChangeKind.INSERT, row);
  }

  public void print(ChangeKind kind, Row row) {
    printer.print(kind, struct(columns, row, scalars));
  }

  public void flush() {
    printer.flush();
  }

  private static ObjectNode struct(StructType type, Row row, Function<Object, JsonNode> scalars) {
    ObjectNode object = JsonValues.object();
    for (int i = 0; i < type.size(); i++) {
      object.set(type.field(i).name(), toJson(type.field(i).type(), row.get(i), scalars));
    }
    return object;
  }

  /** Converts a value of any type. {@code scalars} converts those that are not nested. */
  public static JsonNode toJson(
      Type type, @Nullable Object value, Function<Object, JsonNode> scalars) {
    if (type instanceof StructType struct && value instanceof Row row) {
      return struct(struct, row, scalars);
    } else if (type instanceof ListType list && value instanceof List<?> elements) {
      ArrayNode array = JsonValues.array();
      elements.forEach(element -> array.add(toJson(list.element().type(), element, scalars)));
      return array;
    } else if (type instanceof MapType map && value instanceof Map<?, ?> entries) {
      ObjectNode object = JsonValues.object();
      entries.forEach(
          (key, entry) ->
              JsonValues.putEntry(
                  object,
                  toJson(map.key().type(), key, scalars),
                  toJson(map.value().type(), entry, scalars)));
      return object;
    }
    return value == null ? NullNode.getInstance() : scalars.apply(value);
  }

  private static JsonNode withSqlTimestamps(Object value) {
    JsonNode json = JsonValues.scalar(value);
    boolean isTimestamp = value instanceof LocalDateTime || value instanceof Instant;
    return isTimestamp ? JsonValues.scalar(json.asText().replace('T', ' ')) : json;
  }
}
