package dev.thaw.cli.internal.input.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.POJONode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.thaw.cli.internal.output.JsonValues;
import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.internal.data.value.DefaultValues;
import dev.thaw.internal.data.value.JavaScalars;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.FixedType;
import dev.thaw.schema.ListType;
import dev.thaw.schema.MapType;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * Converts a file's values to the Java values of a table's column. It reads text as {@link
 * Converters} does, and adds what Flink's types lack: UUIDs, microseconds in a time, and defaults.
 */
public final class JavaConverters {
  /** Throws a {@link BadValue} if the column cannot hold the value. */
  public interface Converter {
    /** A missing node gives the column's default. */
    @Nullable Object convert(JsonNode value);
  }

  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private final ValueOptions options;
  private final Function<String, JsonNode> jsonParser;

  /** {@code jsonParser} reads a struct, list or map that is given as text. */
  public JavaConverters(ValueOptions options, Function<String, JsonNode> jsonParser) {
    this.options = options;
    this.jsonParser = jsonParser;
  }

  /** Whether a CSV field has no value for a column that is neither text nor bytes. */
  static boolean isAbsentField(JsonNode field, @Nullable String nullLiteral) {
    return field.isNull() || field.asText().isBlank() || field.asText().equals(nullLiteral);
  }

  /** For a column of a CSV file. */
  public Converter ofField(Field column, @Nullable String nullLiteral) {
    Converter converter = of(column);
    if (column.type().equals(Types.STRING) || column.type().equals(Types.BINARY)) {
      return converter;
    }
    return field ->
        converter.convert(
            field.isTextual() && isAbsentField(field, nullLiteral)
                ? NullNode.getInstance()
                : field);
  }

  public Converter of(Field field) {
    Function<JsonNode, Object> present =
        field.type().isNested() ? nested(field.type()) : primitive(field);
    Object byDefault = DefaultValues.onWrite(field);
    return value -> {
      Object converted =
          value.isMissingNode() ? byDefault : value.isNull() ? null : present.apply(value);
      if (converted == null && field.required()) {
        throw new BadValue("It has no value, but is NOT NULL or is part of the key.");
      }
      return converted;
    };
  }

  private Function<JsonNode, Object> primitive(Field field) {
    Type type = field.type();
    Function<JsonNode, Object> parser = parser(field);
    return value -> {
      Object converted =
          value instanceof POJONode node && node.getPojo() instanceof TypedValue typed
              ? fromTyped(type, typed, parser)
              : parser.apply(value);
      if (!JavaScalars.fits(type, converted)) {
        throw BadValue.of(
            JsonValues.scalar(converted),
            "does not fit the type " + type + "." + options.typeAdvice(""));
      }
      return converted;
    };
  }

  /** A value of another type is read from its text. Between text and bytes, that is UTF-8. */
  private static Object fromTyped(Type type, TypedValue typed, Function<JsonNode, Object> parser) {
    Object value = typed.value();
    if (JavaScalars.fits(type, value)) {
      return value;
    } else if (type.equals(Types.BINARY) || type instanceof FixedType) {
      return value instanceof String text ? ByteBuffer.wrap(text.getBytes(UTF_8)) : value;
    } else if (value instanceof ByteBuffer bytes) {
      try {
        return parser.apply(TextNode.valueOf(UTF_8.newDecoder().decode(bytes).toString()));
      } catch (CharacterCodingException e) {
        throw new BadValue("Its bytes are not UTF-8 text. Load them into a binary column.");
      }
    }
    // A double may be NaN, which only text can say.
    boolean asText = value instanceof Float || value instanceof Double || type.equals(Types.STRING);
    return parser.apply(asText ? TextNode.valueOf(typed.toString()) : JsonValues.scalar(value));
  }

  private Function<JsonNode, Object> parser(Field field) {
    Type type = field.type();
    JsonNode noSchema = MissingNode.getInstance();
    if (type.equals(Types.UUID)) {
      return this::uuid;
    } else if (type.equals(Types.TIME)) {
      TimeConverter times = new TimeConverter(options, field.name());
      return value -> LocalTime.ofNanoOfDay(times.nanoOfDay(value, noSchema));
    }
    Converters.Converter flink = new Converters(options, field.name()).of(FlinkTypes.toFlink(type));
    return value -> {
      Object read = Objects.requireNonNull(flink.convert(value, noSchema));
      return switch (type.kind()) {
        case STRING -> read.toString();
        case DECIMAL -> ((DecimalData) read).toBigDecimal();
        case DATE -> LocalDate.ofEpochDay((Integer) read);
        case TIMESTAMP, TIMESTAMP_NS -> ((TimestampData) read).toLocalDateTime();
        case TIMESTAMPTZ, TIMESTAMPTZ_NS -> ((TimestampData) read).toInstant();
        case FIXED, BINARY -> ByteBuffer.wrap((byte[]) read);
        default -> read;
      };
    };
  }

  private UUID uuid(JsonNode value) {
    String text = Converters.scalar(value).strip();
    if (!UUID_TEXT.matcher(text).matches()) {
      throw BadValue.of(value, "is not a UUID." + Converters.textAdvice(options));
    }
    return UUID.fromString(text);
  }

  private Function<JsonNode, Object> nested(Type type) {
    List<Converter> parts = type.fields().stream().map(this::of).toList();
    return given -> {
      JsonNode value = given.isTextual() ? jsonParser.apply(given.asText()) : given;
      if (type instanceof ListType ? !value.isArray() : !value.isObject()) {
        throw BadValue.of(
            given, "is not a JSON " + (type instanceof ListType ? "array." : "object."));
      } else if (type instanceof StructType struct) {
        return struct(struct.names(), parts, value);
      }
      return type instanceof MapType
          ? map(parts.get(0), parts.get(1), value)
          : value.valueStream().map(parts.get(0)::convert).toList();
    };
  }

  private static Row struct(List<String> names, List<Converter> members, JsonNode object) {
    List<String> keys = object.propertyStream().map(Map.Entry::getKey).toList();
    JsonNode named = names.containsAll(keys) ? object : renamed(object, names, keys);
    @Nullable Object[] values = new Object[names.size()];
    for (int i = 0; i < values.length; i++) {
      try {
        values[i] = members.get(i).convert(named.path(names.get(i)));
      } catch (BadValue e) {
        throw e.in(names.get(i));
      }
    }
    return Row.of(values);
  }

  private static JsonNode renamed(JsonNode object, List<String> names, List<String> keys) {
    Map<String, String> nameOfKey = ColumnNames.columnsByName(names, keys);
    ObjectNode renamed = JsonValues.object();
    for (String key : keys) {
      String name = nameOfKey.get(key);
      if (name == null) {
        throw new BadValue("The struct has no field '" + key + "'. Add it with ALTER TABLE.");
      }
      renamed.set(name, object.get(key));
    }
    return renamed;
  }

  private static Object map(Converter keys, Converter values, JsonNode object) {
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    object.forEachEntry(
        (key, value) -> map.put(keys.convert(TextNode.valueOf(key)), values.convert(value)));
    if (map.size() < object.size()) {
      throw BadValue.of(object, "has two keys that are the same.");
    }
    return map;
  }
}
