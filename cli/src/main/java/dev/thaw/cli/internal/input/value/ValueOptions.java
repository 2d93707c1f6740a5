package dev.thaw.cli.internal.input.value;

import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.option.OptionReader;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A file table's options, which say how to read values whose meaning is ambiguous. Options are
 * declared without the format's prefix, which {@link #key} adds.
 *
 * @param zone the time zone of times that have no offset
 * @param areFlags whether they are the flags of {@code thaw load}, which changes errors' advice
 */
public record ValueOptions(String format, Map<String, String> given, ZoneId zone, boolean areFlags)
    implements Serializable {
  public static final Option<String> DATE_ORDER =
      Option.choice("date-order", "day-first", "month-first");
  public static final Option<String> DECIMAL_SEPARATOR =
      Option.choice("decimal-separator", ".", ",");
  public static final Option<String> DECIMAL_ENCODING =
      Option.choice("decimal-encoding", "text", "base64");
  public static final Option<TimeUnit> UNIT =
      Option.choice("time-unit", "seconds", "milliseconds", "microseconds", "nanoseconds")
          .map(unit -> TimeUnit.valueOf(unit.toUpperCase(Locale.ROOT)));
  public static final Option<Boolean> IGNORE_ERRORS = Option.flag("ignore-parse-errors");
  public static final Option<Boolean> FAIL_ON_MISSING = Option.flag("fail-on-missing-field");

  public ValueOptions {
    given = Map.copyOf(given);
  }

  public ValueOptions(String format, Map<String, String> given, ZoneId zone) {
    this(format, given, zone, false);
  }

  /** The same options with one more, unless it is given already or the value is null. */
  public ValueOptions withDefault(Option<?> option, @Nullable String value) {
    Map<String, String> more = new HashMap<>(given);
    if (value != null) {
      more.putIfAbsent(key(option.key()), value);
    }
    return new ValueOptions(format, more, zone, areFlags);
  }

  /** Chooses an error's advice: that for a table in SQL, or that for {@code thaw load}. */
  public String advice(String inSql, String inLoad) {
    return areFlags ? inLoad : inSql;
  }

  /** The advice for a value that its column's type cannot hold. */
  String typeAdvice(String inSql) {
    return advice(inSql, " Correct it, or load it into a column of another type.");
  }

  /** The key of an option in the table's WITH clause. */
  public String key(String option) {
    return format + "." + option;
  }

  /** Returns null if the option is not given. */
  public <T> @Nullable T find(Option<T> option) {
    return OptionReader.of(given).find(option.withKey(key(option.key())));
  }

  public boolean flag(Option<Boolean> option) {
    return Boolean.TRUE.equals(find(option));
  }

  public boolean isDebezium() {
    return format.equals("debezium-json");
  }

  /** The option that gives the unit of the numbers in one column of times or timestamps. */
  static Option<TimeUnit> unitOf(String column) {
    return UNIT.withKey(UNIT.key() + "." + column);
  }

  /** An option as it is typed in a WITH clause, or on the command line. */
  public String setting(Option<?> option, String value) {
    return advice(
        "'" + key(option.key()) + "'='" + value + "'",
        "--" + StringUtils.substringBefore(option.key(), '.') + " '" + value + "'");
  }
}
