package dev.thaw.cli.internal.input.value;

import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.thaw.error.UnsupportedFeatureException;
import java.io.IOException;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeUtils;
import org.jspecify.annotations.Nullable;

/** Creates the converters for one column and the types nested in it. */
final class Converters {
  /** Converts a value from a file exactly to Flink's internal form of one type. */
  interface Converter {
    /**
     * Throws a {@link BadValue} if the type cannot hold the value.
     *
     * @param schema the value's Kafka Connect schema, or a missing node
     */
    @Nullable Object convert(JsonNode value, JsonNode schema);
  }

  private final ValueOptions options;
  private final String column;
  private final NumberConverter numbers;
  private final TimeConverter times;

  /**
   * @param column the column's full name, such as {@code address.since}
   */
  Converters(ValueOptions options, String column) {
    this.options = options;
    this.column = column;
    this.numbers = new NumberConverter(options);
    this.times = new TimeConverter(options, column);
  }

  Converter of(LogicalType type) {
    Converter present = ofPresent(type);
    boolean nullsErrors = options.flag(ValueOptions.IGNORE_ERRORS) && type.isNullable();
    return (value, schema) -> {
      if (value.isNull() || value.isMissingNode()) {
        if (!type.isNullable()) {
          throw new BadValue("It has no value, but is declared NOT NULL or is part of the key.");
        }
        return null;
      }
      try {
        return present.convert(value, schema);
      } catch (BadValue e) {
        if (nullsErrors) {
          return null;
        }
        throw e;
      }
    };
  }

  private Converter ofPresent(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case NULL -> (value, schema) -> null;
      case BOOLEAN -> (value, schema) -> bool(value);
      case TINYINT -> (value, schema) -> (byte) numbers.integer(value, schema, type, Byte.SIZE);
      case SMALLINT -> (value, schema) -> (short) numbers.integer(value, schema, type, Short.SIZE);
      case INTEGER, INTERVAL_YEAR_MONTH ->
          (value, schema) -> (int) numbers.integer(value, schema, type, Integer.SIZE);
      case BIGINT, INTERVAL_DAY_TIME ->
          (value, schema) -> numbers.integer(value, schema, type, Long.SIZE);
      case FLOAT -> (value, schema) -> (float) numbers.floating(value, schema, type, true);
      case DOUBLE -> (value, schema) -> numbers.floating(value, schema, type, false);
      case DECIMAL -> (value, schema) -> numbers.decimal(value, schema, (DecimalType) type);
      case CHAR, VARCHAR -> Converters::string;
      case BINARY, VARBINARY -> (value, schema) -> bytes(value);
      case DATE -> times::date;
      case TIME_WITHOUT_TIME_ZONE -> times::time;
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          (value, schema) -> times.timestamp(value, schema, getPrecision(type));
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          (value, schema) -> times.instant(value, schema, getPrecision(type));
      case ARRAY -> array(type.getChildren().get(0));
      case MAP -> map(type.getChildren().get(0), type.getChildren().get(1));
      case MULTISET -> map(type.getChildren().get(0), new IntType());
      case ROW -> new RowConverter((RowType) type, options, column + ".")::convert;
      default ->
          throw new UnsupportedFeatureException(
              "Column %s has the type %s, which %s files cannot hold. Declare it as STRING."
                  .formatted(column, type, options.format()));
    };
  }

  private boolean bool(JsonNode value) {
    return switch (scalar(value).strip().toLowerCase(Locale.ROOT)) {
      case "true", "t", "yes", "y", "on", "1" -> true;
      case "false", "f", "no", "n", "off", "0" -> false;
      default ->
          throw BadValue.of(
              value, "is none of true, false, yes, no, 1 and 0." + textAdvice(options));
    };
  }

  private static StringData string(JsonNode value, JsonNode schema) {
    BigDecimal decimal =
        ConnectTypes.isDecimal(schema) ? ConnectTypes.decimal(value, schema) : null;
    if (decimal != null) {
      return StringData.fromString(decimal.toString());
    }
    return StringData.fromString(value.isContainerNode() ? value.toString() : value.asText());
  }

  private byte[] bytes(JsonNode value) {
    try {
      if (value.isTextual()) {
        return value.binaryValue();
      }
    } catch (IOException e) {
      throw BadValue.of(value, "is not base64." + textAdvice(options));
    }
    throw BadValue.of(value, "is not a string in base64.");
  }

  private Converter array(LogicalType elementType) {
    Converter element = of(elementType);
    Class<?> elementClass = LogicalTypeUtils.toInternalConversionClass(elementType);
    return (value, schema) -> {
      if (!value.isArray()) {
        throw BadValue.of(value, "is not an array.");
      }
      @Nullable Object[] elements = (Object[]) Array.newInstance(elementClass, value.size());
      for (int i = 0; i < elements.length; i++) {
        elements[i] = element.convert(value.path(i), schema.path("items"));
      }
      return new GenericArrayData(elements);
    };
  }

  private Converter map(LogicalType keyType, LogicalType valueType) {
    Converter keys = of(keyType);
    Converter values = of(valueType);
    return (value, schema) -> {
      if (!value.isObject()) {
        throw BadValue.of(value, "is not an object.");
      }
      Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
      for (Map.Entry<String, JsonNode> entry : value.properties()) {
        map.put(
            keys.convert(TextNode.valueOf(entry.getKey()), MissingNode.getInstance()),
            values.convert(entry.getValue(), schema.path("values")));
      }
      if (map.size() < value.size()) {
        throw BadValue.of(value, "has two keys that are the same " + keyType + ".");
      }
      return new GenericMapData(map);
    };
  }

  static String scalar(JsonNode value) {
    if (value.isContainerNode()) {
      throw BadValue.of(value, "is not a single value.");
    }
    return value.asText();
  }

  /** The advice that ends an error about text that does not fit its column. */
  static String textAdvice(ValueOptions options) {
    return options.typeAdvice(" Correct it, or declare STRING and convert it in the query.")
        + (options.format().equals("csv")
            ? " If it stands for no value, give it as "
                + options.advice("'csv.null-literal'.", "--null.")
            : "");
  }
}
