package dev.thaw.cli.internal.input.value;

import dev.thaw.internal.base.option.Options;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * How the values in a table's files are spelled, where they do not show it themselves.
 *
 * @param zone of the times that have no offset
 */
public record ValueOptions(String format, Options options, ZoneId zone) implements Serializable {
  public static final String DATE_ORDER = "date-order";
  public static final String DECIMAL_SEPARATOR = "decimal-separator";
  public static final String DECIMAL_ENCODING = "decimal-encoding";
  public static final String TIME_UNIT = "time-unit";
  public static final String IGNORE_ERRORS = "ignore-parse-errors";
  public static final String FAIL_ON_MISSING = "fail-on-missing-field";

  /** The name under which a table gives an option of its format. */
  public String key(String option) {
    return format + "." + option;
  }

  public boolean flag(String option) {
    return options.flag(key(option), false);
  }

  public @Nullable String get(String option) {
    return options.given().get(key(option));
  }

  /** Null if the option is not given. */
  public @Nullable String oneOf(String option, String... choices) {
    return get(option) == null ? null : options.oneOf(key(option), "", choices);
  }

  public boolean isDebezium() {
    return format.equals("debezium-json");
  }

  /** The unit of the numbers in a column of times or timestamps, if an option gives it. */
  public @Nullable TimeUnit unitOf(String column) {
    String own = TIME_UNIT + "." + column;
    String unit =
        oneOf(
            get(own) == null ? TIME_UNIT : own,
            "seconds",
            "milliseconds",
            "microseconds",
            "nanoseconds");
    return unit == null ? null : TimeUnit.valueOf(unit.toUpperCase(Locale.ROOT));
  }

  /** An option as it is typed in a WITH clause. */
  public String setting(String option, String value) {
    return "'" + key(option) + "'='" + value + "'";
  }
}
