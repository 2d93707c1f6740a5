package dev.thaw.cli.internal.input.value;

import static dev.thaw.cli.internal.input.value.ValueOptions.DATE_ORDER;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.time.ParsedTime;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/** Converts one column's dates, times or timestamps from text, or from a number in some unit. */
final class TimeConverter {
  private static final Pattern COUNT = Pattern.compile("-?\\d+");
  private static final int NANO_DIGITS = 9;
  private static final int NANOS_PER_MILLI = 1_000_000;

  private final ValueOptions options;
  private final Option<TimeUnit> unitOption;
  private final @Nullable Boolean dayFirst;
  private final @Nullable TimeUnit declaredUnit;

  TimeConverter(ValueOptions options, String column) {
    this.options = options;
    this.unitOption = ValueOptions.unitOf(column);
    String order = options.find(DATE_ORDER);
    this.dayFirst = order == null ? null : order.equals("day-first");
    TimeUnit own = options.find(unitOption);
    this.declaredUnit = own != null ? own : options.find(ValueOptions.UNIT);
  }

  int date(JsonNode value, JsonNode schema) {
    // Debezium counts a date in days in every mode. Elsewhere the count may start in 1900.
    ParsedTime parsed = parse(value, schema, options.isDebezium() ? TimeUnit.DAYS : null);
    if (!parsed.local().toLocalTime().equals(LocalTime.MIDNIGHT)) {
      throw BadValue.of(
          value,
          "has a time of day, which DATE cannot hold." + options.typeAdvice(" Declare TIMESTAMP."));
    }
    long day = parsed.local().toLocalDate().toEpochDay();
    if (day != (int) day) {
      throw BadValue.of(value, "is outside the range of DATE.");
    }
    return (int) day;
  }

  /** Flink holds milliseconds whatever the declared precision, which its planner may reset. */
  int time(JsonNode value, JsonNode schema) {
    long nanos = nanoOfDay(value, schema);
    if (nanos % NANOS_PER_MILLI != 0) {
      throw BadValue.of(
          value, "is finer than the milliseconds that Flink's TIME holds. Declare STRING.");
    }
    return (int) (nanos / NANOS_PER_MILLI);
  }

  long nanoOfDay(JsonNode value, JsonNode schema) {
    long nanos;
    if (isCount(value)) {
      TimeUnit unit = unit(value, schema, ConnectTypes.unitSinceMidnight(schema), declaredUnit);
      nanos = unit.toNanos(count(value));
      if (nanos < 0 || nanos > LocalTime.MAX.toNanoOfDay()) {
        throw BadValue.of(value, "is not a time of day when counted in " + name(unit) + ".");
      }
    } else {
      ParsedTime parsed = fromText(value, ParsedTime::parseTimeOfDay, "a time like 11:30:00");
      if (parsed.offset() != null) {
        throw BadValue.of(
            value,
            "has an offset, which TIME cannot hold." + options.typeAdvice(" Declare STRING."));
      }
      nanos = parsed.local().toLocalTime().toNanoOfDay();
    }
    return nanos;
  }

  TimestampData timestamp(JsonNode value, JsonNode schema, int precision) {
    ParsedTime parsed = parse(value, schema, declaredUnit);
    if (parsed.offset() != null && !isCount(value)) {
      throw BadValue.of(
          value,
          "has an offset, which TIMESTAMP cannot hold."
              + options.typeAdvice(" Declare TIMESTAMP_LTZ."));
    }
    return exact(value, parsed.local(), ZoneOffset.UTC, precision);
  }

  TimestampData instant(JsonNode value, JsonNode schema, int precision) {
    ParsedTime parsed = parse(value, schema, declaredUnit);
    List<ZoneOffset> offsets =
        parsed.offset() != null
            ? List.of(parsed.offset())
            : options.zone().getRules().getValidOffsets(parsed.local());
    if (offsets.size() != 1) {
      throw BadValue.of(
          value,
          (offsets.isEmpty() ? "does not exist in " : "happens twice in ")
              + options.zone()
              + ", whose clocks change then. Give it an offset, or "
              + options.advice("SET 'table.local-time-zone'.", "set TZ to another zone."));
    }
    return exact(value, parsed.local(), offsets.get(0), precision);
  }

  private TimestampData exact(
      JsonNode value, LocalDateTime local, ZoneOffset offset, int precision) {
    int fraction = local.get(ChronoField.NANO_OF_SECOND);
    int digits = NANO_DIGITS;
    for (int nanos = fraction; digits > precision && nanos % 10 == 0; nanos /= 10) {
      digits--;
    }
    if (digits > precision) {
      throw BadValue.of(
          value,
          "has %d digits after the second, and the column keeps %d.".formatted(digits, precision)
              + options.typeAdvice(" Declare a higher precision."));
    }
    try {
      return TimestampData.fromEpochMillis(
          local.toInstant(offset).toEpochMilli(), fraction % NANOS_PER_MILLI);
    } catch (ArithmeticException e) {
      throw BadValue.of(value, "is outside the range of a timestamp.");
    }
  }

  private ParsedTime parse(JsonNode value, JsonNode schema, @Nullable TimeUnit assumed) {
    if (!isCount(value)) {
      return fromText(
          value,
          text -> ParsedTime.parse(text, dayFirst),
          "a date like 2026-01-15 or 2026-01-15 11:30:00");
    } else if (assumed == null && declaredUnit == null && value.isTextual()) {
      throw BadValue.of(
          value,
          "is a number, not a date. If a spreadsheet wrote it, save the column as 2026-01-15."
              + unitAdvice());
    }
    TimeUnit unit =
        unit(
            value,
            schema,
            ConnectTypes.unitSinceEpoch(schema),
            assumed == null ? declaredUnit : assumed);
    try {
      Instant instant = Instant.EPOCH.plus(count(value), unit.toChronoUnit());
      LocalDateTime local = LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
      // Without a schema, a year like this shows that the unit is another one.
      if (ConnectTypes.unitSinceEpoch(schema) != null
          || (local.getYear() >= 0 && local.getYear() <= 9999)) {
        return new ParsedTime(local, ZoneOffset.UTC);
      }
    } catch (DateTimeException | ArithmeticException e) {
      throw outOfRange(value, unit);
    }
    throw outOfRange(value, unit);
  }

  private ParsedTime fromText(
      JsonNode value, Function<String, ParsedTime> parser, String expected) {
    String text = Converters.scalar(value).strip();
    try {
      return parser.apply(text);
    } catch (DateTimeParseException e) {
      throw BadValue.of(text, "is not " + expected + "." + Converters.textAdvice(options));
    } catch (ParsedTime.AmbiguousDateException e) {
      throw BadValue.of(
          text,
          "may start with the day or with the month. Add "
              + options.setting(DATE_ORDER, "day-first")
              + " or 'month-first'."
              + options.advice("", " To keep the text in a new table, add --type COLUMN=string."));
    } catch (DateTimeException e) {
      throw BadValue.of(text, "does not exist (" + e.getMessage() + "). Correct it.");
    }
  }

  private TimeUnit unit(
      JsonNode value, JsonNode schema, @Nullable TimeUnit bySchema, @Nullable TimeUnit assumed) {
    if (bySchema != null) {
      return bySchema;
    } else if (!ConnectTypes.name(schema).isEmpty()) {
      throw BadValue.of(
          value,
          "has the type "
              + ConnectTypes.name(schema)
              + " in the event's schema. Declare a type that matches it.");
    } else if (assumed == null) {
      throw BadValue.of(value, "is a number, and the file does not give its unit." + unitAdvice());
    }
    return assumed;
  }

  private String unitAdvice() {
    return " For a count of some unit, add "
        + options.setting(unitOption, "microseconds")
        + ", or 'seconds', 'milliseconds' or 'nanoseconds'.";
  }

  private static boolean isCount(JsonNode value) {
    return value.isIntegralNumber() || COUNT.matcher(value.asText().strip()).matches();
  }

  private static long count(JsonNode value) {
    try {
      return Long.parseLong(value.asText().strip());
    } catch (NumberFormatException e) {
      throw BadValue.of(value, "is too large for a date or time.");
    }
  }

  private static BadValue outOfRange(JsonNode value, TimeUnit unit) {
    return BadValue.of(
        value,
        "is outside the years 0 to 9999 when counted in "
            + name(unit)
            + " since 1970. Check the column's type and unit.");
  }

  private static String name(TimeUnit unit) {
    return unit.name().toLowerCase(Locale.ROOT);
  }
}
