package dev.thaw.cli.internal.output;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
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
import org.jspecify.annotations.Nullable;

/** Converts the rows of the Java API to JSON values, and prints them. */
public final class TableRows {
  private final StructType columns;
  private final Printer printer;
  private final boolean sqlTimestamps;

  public TableRows(StructType columns, Format format, boolean changes, Output out) {
    this.columns = columns;
    this.printer = format.printer(columns.names(), changes, out);
    // By default, Flink's debezium-json format expects a space between date and time.
    this.sqlTimestamps = format == Format.DEBEZIUM_JSON;
  }

  public void print(Row row) {
    print(ChangeKind.INSERT, row);
  }

  public void print(ChangeKind kind, Row row) {
    printer.print(kind, struct(columns, row, sqlTimestamps));
  }

  public void flush() {
    printer.flush();
  }

  private static ObjectNode struct(StructType type, Row row, boolean sqlTimestamps) {
    ObjectNode object = JsonValues.object();
    for (int i = 0; i < type.size(); i++) {
      object.set(type.field(i).name(), value(type.field(i).type(), row.get(i), sqlTimestamps));
    }
    return object;
  }

  /** A value as {@code --format json} prints it. */
  public static JsonNode toJson(Type type, @Nullable Object value) {
    return value(type, value, false);
  }

  private static JsonNode value(Type type, @Nullable Object value, boolean sqlTimestamps) {
    if (type instanceof StructType struct && value instanceof Row row) {
      return struct(struct, row, sqlTimestamps);
    } else if (type instanceof ListType list && value instanceof List<?> elements) {
      ArrayNode array = JsonValues.array();
      elements.forEach(element -> array.add(value(list.element().type(), element, sqlTimestamps)));
      return array;
    } else if (type instanceof MapType map && value instanceof Map<?, ?> entries) {
      ObjectNode object = JsonValues.object();
      entries.forEach(
          (key, entry) ->
              JsonValues.putEntry(
                  object,
                  value(map.key().type(), key, sqlTimestamps),
                  value(map.value().type(), entry, sqlTimestamps)));
      return object;
    } else if (sqlTimestamps && (value instanceof LocalDateTime || value instanceof Instant)) {
      return JsonValues.scalar(JsonValues.scalar(value).asText().replace('T', ' '));
    }
    return JsonValues.scalar(value);
  }
}
