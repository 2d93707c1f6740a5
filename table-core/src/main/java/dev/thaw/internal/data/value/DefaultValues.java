package dev.thaw.internal.data.value;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.json.Json;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.ListType;
import dev.thaw.schema.MapType;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a field's defaults from Iceberg's single-value JSON. */
public final class DefaultValues {
  private DefaultValues() {}

  /** The Java value of the field in rows written before it existed. */
  public static @Nullable Object initial(Field field) {
    return parse(field, field.initialDefault(), DefaultValues::initial);
  }

  /** The Java value of the field in new rows that leave it out. */
  public static @Nullable Object onWrite(Field field) {
    return parse(field, field.writeDefault(), DefaultValues::onWrite);
  }

  private static @Nullable Object parse(
      Field field, @Nullable String json, Function<Field, @Nullable Object> fallback) {
    try {
      return json == null ? null : value(field.type(), Json.parse(json), fallback);
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new InvalidInputException(
          "The default %s of column '%s' is not a %s. Correct the table's schema."
              .formatted(json, field.name(), field.type()),
          e);
    }
  }

  private static @Nullable Object value(
      Type type, JsonNode json, Function<Field, @Nullable Object> fallback) {
    if (json.isNull()) {
      return null;
    }
    String text = json.asText();
    return switch (type.kind()) {
      case BOOLEAN -> json.asBoolean();
      case INT -> Integer.valueOf(text);
      case LONG -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case DECIMAL -> new BigDecimal(text);
      case DATE -> LocalDate.parse(text);
      case TIME -> LocalTime.parse(text);
      case TIMESTAMP, TIMESTAMP_NS -> LocalDateTime.parse(text);
      case TIMESTAMPTZ, TIMESTAMPTZ_NS -> OffsetDateTime.parse(text).toInstant();
      case STRING -> text;
      case UUID -> UUID.fromString(text);
      case FIXED, BINARY -> ByteBuffer.wrap(HexFormat.of().parseHex(text));
      case UNKNOWN, OPAQUE -> null;
      case STRUCT -> struct((StructType) type, json, fallback);
      case LIST -> values(((ListType) type).element().type(), json, fallback);
      case MAP -> map((MapType) type, json, fallback);
    };
  }

  private static Row struct(
      StructType type, JsonNode json, Function<Field, @Nullable Object> fallback) {
    @Nullable Object[] values = new Object[type.size()];
    for (int i = 0; i < values.length; i++) {
      Field field = type.field(i);
      JsonNode given = json.get(Integer.toString(field.id()));
      values[i] = given == null ? fallback.apply(field) : value(field.type(), given, fallback);
    }
    return Row.of(values);
  }

  private static Map<@Nullable Object, @Nullable Object> map(
      MapType type, JsonNode json, Function<Field, @Nullable Object> fallback) {
    List<@Nullable Object> keys = values(type.key().type(), Json.array(json, "keys"), fallback);
    List<@Nullable Object> values =
        values(type.value().type(), Json.array(json, "values"), fallback);
    if (keys.size() != values.size()) {
      throw new IllegalArgumentException("keys and values differ in number");
    }
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      map.put(keys.get(i), values.get(i));
    }
    return map;
  }

  private static List<@Nullable Object> values(
      Type type, JsonNode array, Function<Field, @Nullable Object> fallback) {
    List<@Nullable Object> values = new ArrayList<>();
    array.forEach(element -> values.add(value(type, element, fallback)));
    return values;
  }
}
