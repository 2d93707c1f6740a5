package dev.thaw.cli.internal.input.value;

import static dev.thaw.cli.internal.input.value.ValueOptions.DECIMAL_ENCODING;
import static dev.thaw.cli.internal.input.value.ValueOptions.DECIMAL_SEPARATOR;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.regex.Pattern;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** Converts numbers. Only FLOAT and DOUBLE round. */
final class NumberConverter {
  static final Pattern NOT_FINITE = Pattern.compile("(?i)nan|[+-]?inf(inity)?");
  private static final Pattern THOUSANDS_OR_ZEROS = Pattern.compile("[+-]?[1-9]\\d{0,2}\\.000");
  private static final Pattern WITH_SEPARATORS = Pattern.compile("[+-]?\\d[\\d.,'\\h]*\\d");
  static final Pattern POINT_DECIMAL =
      Pattern.compile("[+-]?[1-9]\\d{0,2}([,'\\h]\\d{3})+(\\.\\d+)?");
  static final Pattern COMMA_DECIMAL =
      Pattern.compile("[+-]?([1-9]\\d{0,2}([.'\\h]\\d{3})+|\\d+)(,\\d+)?([eE][+-]?\\d+)?");
  private static final Pattern POINT_GROUPING = Pattern.compile("[.'\\h]");
  private static final Pattern COMMA_GROUPING = Pattern.compile("[,'\\h]");

  private final ValueOptions options;
  private final @Nullable String separator;
  private final boolean isBase64;

  NumberConverter(ValueOptions options) {
    this.options = options;
    this.separator = options.find(DECIMAL_SEPARATOR);
    this.isBase64 = "base64".equals(options.find(DECIMAL_ENCODING));
  }

  long integer(JsonNode value, JsonNode schema, LogicalType type, int bits) {
    long max = Long.MAX_VALUE >> (Long.SIZE - bits);
    try {
      long number =
          value.isIntegralNumber() && value.canConvertToLong()
              ? value.longValue()
              : whole(value, schema, type).longValueExact();
      if (number < -max - 1 || number > max) {
        throw tooLarge(value.asText(), type);
      }
      return number;
    } catch (ArithmeticException e) {
      throw tooLarge(exact(value, schema).toString(), type);
    }
  }

  private BigDecimal whole(JsonNode value, JsonNode schema, LogicalType type) {
    BigDecimal number = exact(value, schema);
    if (number.scale() > 0 && number.stripTrailingZeros().scale() > 0) {
      throw BadValue.of(
          number.toString(),
          "has a fraction, which "
              + name(type)
              + " cannot hold."
              + options.typeAdvice(" Declare DECIMAL or DOUBLE."));
    } else if (number.scale() == 3
        && separator == null
        && value.isTextual()
        && THOUSANDS_OR_ZEROS.matcher(value.asText().strip()).matches()) {
      throw BadValue.of(value, "may be a count of thousands." + separatorAdvice());
    }
    return number;
  }

  @Nullable DecimalData decimal(JsonNode value, JsonNode schema, DecimalType type) {
    BigDecimal number =
        isBase64 && value.isTextual() && schema.isMissingNode()
            ? ConnectTypes.unscaled(value, type.getScale())
            : exact(value, schema);
    if (number.signum() == 0) {
      return DecimalData.zero(type.getPrecision(), type.getScale());
    } else if ((long) number.precision() - number.scale() > type.getPrecision() - type.getScale()) {
      throw tooLarge(number.toString(), type);
    } else if (number.scale() > type.getScale()
        && number.stripTrailingZeros().scale() > type.getScale()) {
      throw BadValue.of(
          number.toString(),
          "has more decimal places than "
              + name(type)
              + " keeps."
              + options.typeAdvice(
                  " Declare more places, and ROUND in the query if you want fewer."));
    }
    return DecimalData.fromBigDecimal(number, type.getPrecision(), type.getScale());
  }

  double floating(JsonNode value, JsonNode schema, LogicalType type, boolean isFloat) {
    String text = value.asText().strip();
    if (value.isTextual() && NOT_FINITE.matcher(text).matches()) {
      return text.equalsIgnoreCase("nan")
          ? Double.NaN
          : text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
    }
    BigDecimal number = exact(value, schema);
    if (number.signum() == 0) {
      return text.startsWith("-") ? -0.0 : 0.0;
    }
    double rounded = isFloat ? number.floatValue() : number.doubleValue();
    if (rounded == 0 || Double.isInfinite(rounded)) {
      throw tooLarge(number.toString(), type);
    }
    return rounded;
  }

  private BigDecimal exact(JsonNode value, JsonNode schema) {
    if (value.isNumber()) {
      return value.decimalValue();
    }
    BigDecimal encoded = ConnectTypes.decimal(value, schema);
    if (encoded != null) {
      return encoded;
    }
    try {
      return new BigDecimal(withoutSeparators(value.asText().strip(), separator));
    } catch (NumberFormatException e) {
      throw BadValue.of(value, "is not a number." + advice(value));
    }
  }

  /** The text of a number as Java reads it. {@code separator} is the decimal one, if known. */
  static String withoutSeparators(String text, @Nullable String separator) {
    if (",".equals(separator)) {
      if (!COMMA_DECIMAL.matcher(text).matches()) {
        throw BadValue.of(text, "is not a number with a decimal comma.");
      }
      return POINT_GROUPING.matcher(text).replaceAll("").replace(',', '.');
    }
    return separator != null && POINT_DECIMAL.matcher(text).matches()
        ? COMMA_GROUPING.matcher(text).replaceAll("")
        : text;
  }

  private String advice(JsonNode value) {
    if (separator == null && WITH_SEPARATORS.matcher(value.asText().strip()).matches()) {
      return separatorAdvice();
    } else if (NOT_FINITE.matcher(value.asText().strip()).matches()) {
      return " Only FLOAT and DOUBLE can hold it.";
    }
    return options.isDebezium() && value.isTextual()
        ? " If it is a decimal in Debezium's base64 form, declare DECIMAL with the scale that the"
            + " database has, and add "
            + options.setting(DECIMAL_ENCODING, "base64")
            + "."
        : Converters.textAdvice(options);
  }

  private String separatorAdvice() {
    return " Add "
        + options.setting(DECIMAL_SEPARATOR, ",")
        + " for numbers like 1.234,5, or '.' for numbers like 1,234.5.";
  }

  private BadValue tooLarge(String number, LogicalType type) {
    return BadValue.of(
        number,
        "is outside the range of "
            + name(type)
            + "."
            + options.typeAdvice(" Declare a wider type."));
  }

  private static String name(LogicalType type) {
    return type.copy(true).asSummaryString();
  }
}
