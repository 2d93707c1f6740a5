package dev.thaw.cli.internal.input.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.cli.internal.input.value.BadValue;
import dev.thaw.cli.internal.input.value.RowConverter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.RowType.RowField;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** The format {@code debezium-json}, with or without Kafka Connect's envelope. */
final class DebeziumChanges implements FileRowReader.Parser {
  /** What PostgreSQL's connector sends in place of a large value that did not change. */
  private static final String PLACEHOLDER = "__debezium_unavailable_value";

  private static final byte[] PLACEHOLDER_BYTES = PLACEHOLDER.getBytes(UTF_8);

  /** The placeholder in a column of text, of bytes in either encoding, of UUIDs, or an hstore. */
  private static final List<String> PLACEHOLDER_TEXTS =
      List.of(
          PLACEHOLDER,
          Base64.getEncoder().encodeToString(PLACEHOLDER_BYTES),
          HexFormat.of().formatHex(PLACEHOLDER_BYTES),
          UUID.nameUUIDFromBytes(PLACEHOLDER_BYTES).toString(),
          "{\"%1$s\":\"%1$s\"}".formatted(PLACEHOLDER));

  private static final String FULL_ROWS =
      "Have the database send whole old rows (in PostgreSQL, REPLICA IDENTITY FULL)";

  static final String OLD_ROWS_ADVICE =
      FULL_ROWS
          + ". Or declare the PRIMARY KEY, copy the events into a table with that key by a plain"
          + " INSERT ... SELECT without WHERE, and query that table.";

  private final JsonRecords records;
  private final List<String> declared;
  private final List<String> selected;
  private final RowConverter newRows;
  private final RowConverter oldRows;
  private final boolean needsOldRows;
  private @Nullable RowData pending;
  private JsonNode lastEvent = MissingNode.getInstance();
  private boolean isOldRow;
  private long time = FileRowReader.NO_TIME;

  DebeziumChanges(JsonRecords records, InputFormat format, ReadRequest request) {
    this.records = records;
    this.declared = format.columns().getFieldNames();
    this.selected = request.columns().getFieldNames();
    this.newRows = new RowConverter(request.columns(), format.options());
    this.oldRows =
        new RowConverter(nullableExcept(format.key(), request.columns()), format.options());
    this.needsOldRows = request.needsOldRows();
  }

  /** Makes every column outside the key nullable, since an old row may hold only its key. */
  private static RowType nullableExcept(List<String> key, RowType type) {
    List<RowField> fields = new ArrayList<>();
    for (RowField field : type.getFields()) {
      String name = field.getName();
      fields.add(key.contains(name) ? field : new RowField(name, field.getType().copy(true)));
    }
    return new RowType(fields);
  }

  @Override
  public @Nullable RowData next() throws IOException {
    RowData change = pending;
    pending = null;
    while (change == null) {
      JsonNode record = records.next();
      if (record == null) {
        return null;
      }
      change =
          record.has("payload") && !record.has("op")
              ? firstChange(record.path("payload"), record.path("schema"))
              : firstChange(record, MissingNode.getInstance());
    }
    isOldRow = RowDataUtil.isRetractMsg(change);
    return change;
  }

  /** Null for an event that changes no row. */
  private @Nullable RowData firstChange(JsonNode event, JsonNode schema) {
    if (event.isNull()) {
      return null;
    }
    lastEvent = event;
    // A snapshot's rows may have the time 0.
    long millis = event.path("source").path("ts_ms").asLong(event.path("ts_ms").asLong());
    time = millis > 0 ? millis : FileRowReader.NO_TIME;
    String op = event.path("op").asText();
    return switch (op) {
      case "c", "r" -> row(event, "after", schema, RowKind.INSERT);
      case "d" -> row(event, "before", schema, RowKind.DELETE);
      case "u" -> update(event, schema);
      case "m" -> null; // A message that an application wrote to the database's log.
      case "t" ->
          throw new BadValue(
              "The event truncates the table, which a stream of row changes cannot express. Run"
                  + " TRUNCATE TABLE on the target, and read only the events after this one.");
      case "" ->
          throw new BadValue(
              "This is not a Debezium event, since it has no \"op\". For plain rows, use"
                  + " 'format'='json'.");
      default -> throw new BadValue("The \"op\" " + BadValue.shown(op) + " is not c, r, u or d.");
    };
  }

  private RowData update(JsonNode event, JsonNode schema) {
    RowData after = row(event, "after", schema, RowKind.UPDATE_AFTER);
    if (event.hasNonNull("before")) {
      RowData before = row(event, "before", schema, RowKind.UPDATE_BEFORE);
      pending = after;
      return before;
    } else if (needsOldRows) {
      throw new BadValue(
          "The update has no \"before\", so the query cannot take back the old row. "
              + OLD_ROWS_ADVICE);
    }
    return after;
  }

  private RowData row(JsonNode event, String side, JsonNode schema, RowKind kind) {
    if (!(event.path(side) instanceof ObjectNode values)) {
      String advice = side.equals("before") ? " " + FULL_ROWS + "." : "";
      throw new BadValue("The event has no row in \"" + side + "\"." + advice);
    }
    records.expectColumns(values, declared);
    // An insert can have placeholders too: an update of the key arrives as a delete and an insert.
    if (side.equals("after")) {
      replacePlaceholders(values, event.path("before"));
    }
    JsonNode rowSchema =
        RowConverter.fieldSchemas(schema).getOrDefault(side, MissingNode.getInstance());
    RowData row = (side.equals("before") ? oldRows : newRows).convert(values, rowSchema);
    row.setRowKind(kind);
    return row;
  }

  private void replacePlaceholders(ObjectNode after, JsonNode before) {
    for (Map.Entry<String, JsonNode> field : after.properties()) {
      String name = field.getKey();
      if (isPlaceholder(field.getValue()) && selected.stream().anyMatch(name::equalsIgnoreCase)) {
        if (!before.hasNonNull(name) || isPlaceholder(before.path(name))) {
          throw new BadValue("The event has a placeholder for the value. " + FULL_ROWS + ".")
              .in(name);
        }
        field.setValue(before.path(name));
      }
    }
  }

  /** An array holds the placeholder as its only element, or as one number for each byte. */
  private static boolean isPlaceholder(JsonNode value) {
    if (value.isTextual()) {
      return PLACEHOLDER_TEXTS.contains(value.textValue());
    } else if (value.isArray() && value.size() == PLACEHOLDER_BYTES.length) {
      return IntStream.range(0, value.size())
          .allMatch(i -> value.path(i).asDouble() == PLACEHOLDER_BYTES[i]);
    }
    return value.size() == 1 && (value.has(PLACEHOLDER) || isPlaceholder(value.path(0)));
  }

  @Override
  public long time() {
    return time;
  }

  @Override
  public JsonNode values() {
    return lastEvent.path(isOldRow ? "before" : "after");
  }
}
