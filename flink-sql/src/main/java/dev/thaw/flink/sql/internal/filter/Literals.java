package dev.thaw.flink.sql.internal.filter;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.time.ParsedTime;
import dev.thaw.schema.Field;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import org.apache.commons.lang3.BooleanUtils;

/** Parses the text of a literal as a value of a column's type. */
public final class Literals {

  private Literals() {}

  static Object of(String text, Field column, ZoneId zone) {
    try {
      return switch (column.type().kind()) {
        case BOOLEAN -> BooleanUtils.toBoolean(text.toLowerCase(Locale.ROOT), "true", "false");
        case INT -> new BigDecimal(text).intValueExact();
        case LONG -> new BigDecimal(text).longValueExact();
        case FLOAT -> Float.parseFloat(text);
        case DOUBLE -> Double.parseDouble(text);
        case DECIMAL -> new BigDecimal(text);
        case DATE -> LocalDate.parse(text);
        case TIME -> LocalTime.parse(text);
        case TIMESTAMP, TIMESTAMP_NS -> ParsedTime.parse(text, null).local();
        case TIMESTAMPTZ, TIMESTAMPTZ_NS -> ParsedTime.parse(text, null).atZone(zone).toInstant();
        case UUID -> UUID.fromString(text);
        case FIXED, BINARY -> ByteBuffer.wrap(HexFormat.of().parseHex(text));
        case STRING, UNKNOWN, STRUCT, LIST, MAP, OPAQUE -> text;
      };
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw new InvalidInputException(
          "'%s' is not a value of column '%s', which has type %s. Write a value of that type."
              .formatted(text, column.name(), column.type()),
          e);
    }
  }

  /**
   * Like {@link #of}, but refuses a literal of another type than the column, and one that the
   * column cannot hold exactly.
   *
   * @param form how the literal was written: {@code number}, {@code boolean}, {@code string}, or
   *     the keyword before its quotes
   */
  public static Object exactly(String form, String text, Field column, ZoneId zone) {
    Object value = of(text, column, zone);
    boolean quoted = form.equals("string");
    boolean asTimestamp = quoted || form.equals("timestamp") || form.equals("date");
    boolean fits =
        switch (column.type().kind()) {
          case BOOLEAN -> quoted || form.equals("boolean");
          case INT, LONG, DECIMAL -> quoted || form.equals("number");
          case DOUBLE -> form.equals("number");
          case FLOAT ->
              form.equals("number") && ((Float) value).doubleValue() == Double.parseDouble(text);
          case DATE -> quoted || form.equals("date");
          case TIME -> quoted || form.equals("time");
          // A column without a zone would drop the literal's offset.
          case TIMESTAMP, TIMESTAMP_NS ->
              asTimestamp && ParsedTime.parse(text, null).offset() == null;
          case TIMESTAMPTZ, TIMESTAMPTZ_NS -> asTimestamp;
          case FIXED, BINARY -> form.equals("x");
          case STRING, UUID, UNKNOWN, STRUCT, LIST, MAP, OPAQUE -> quoted;
        };
    if (!fits) {
      throw new InvalidInputException(
          "Column '%s' has type %s, and cannot be compared exactly with the literal '%s'."
                  .formatted(column.name(), column.type(), text)
              + " Write a value that this type holds exactly, as a literal of that type.");
    }
    return value;
  }
}
