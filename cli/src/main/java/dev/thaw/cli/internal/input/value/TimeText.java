package dev.thaw.cli.internal.input.value;

import static dev.thaw.cli.internal.input.value.ValueOptions.DATE_ORDER;
import static java.lang.Integer.parseInt;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads dates and times in the spellings that have only one meaning. */
final class TimeText {
  /** A date alone stands for its midnight. */
  record Parsed(LocalDateTime local, @Nullable ZoneOffset offset) {}

  private static final Pattern YEAR_FIRST =
      Pattern.compile("(\\d{4}|[+-]\\d{4,9})([-/.])(\\d\\d?)\\2(\\d\\d?)");
  private static final Pattern YEAR_LAST = Pattern.compile("(\\d\\d?)([-/.])(\\d\\d?)\\2(\\d{4})");
  private static final Pattern DAY_AND_NAME =
      Pattern.compile("(?<day>\\d\\d?)[- ](?<month>[A-Za-z]{3,9})[- ](?<year>\\d{4})");
  private static final Pattern NAME_AND_DAY =
      Pattern.compile("(?<month>[A-Za-z]{3,9}) (?<day>\\d\\d?),? (?<year>\\d{4})");
  private static final Pattern TIME =
      Pattern.compile(
          "(?i)(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{0,9}))?)?(?:\\h?([AP])M)?"
              + "(?: ?(Z|UTC|[+-]\\d\\d(?::?\\d\\d){0,2}))?");

  private final ValueOptions options;
  private final @Nullable String order;

  TimeText(ValueOptions options) {
    this.options = options;
    this.order = options.oneOf(DATE_ORDER, "day-first", "month-first");
  }

  Parsed dateTime(String text) {
    int colon = text.indexOf(':');
    try {
      if (colon < 0) {
        return new Parsed(date(text, text).atStartOfDay(), null);
      }
      int gap = Math.max(text.lastIndexOf(' ', colon), text.lastIndexOf('T', colon));
      Matcher time = TIME.matcher(text).region(gap + 1, text.length());
      if (gap < 0 || !time.matches()) {
        throw unknown(text);
      }
      return new Parsed(date(text.substring(0, gap), text).atTime(clock(time)), offset(time));
    } catch (DateTimeException e) {
      throw impossible(text, e);
    }
  }

  LocalTime time(String text) {
    Matcher time = TIME.matcher(text);
    if (!time.matches()) {
      throw BadValue.of(text, "is not a time like 11:30:00." + Converters.textAdvice(options));
    } else if (time.group(6) != null) {
      throw BadValue.of(text, "has an offset, which TIME cannot hold. Declare STRING.");
    }
    try {
      return clock(time);
    } catch (DateTimeException e) {
      throw impossible(text, e);
    }
  }

  private LocalDate date(String date, String whole) {
    Matcher parts = YEAR_FIRST.matcher(date);
    if (parts.matches()) {
      return LocalDate.of(
          parseInt(parts.group(1)), parseInt(parts.group(3)), parseInt(parts.group(4)));
    } else if (parts.usePattern(YEAR_LAST).matches()) {
      int first = parseInt(parts.group(1));
      int second = parseInt(parts.group(3));
      if (order == null && first != second && first <= 12 && second <= 12) {
        throw BadValue.of(
            whole,
            "may start with the day or with the month. Add "
                + options.setting(DATE_ORDER, "day-first")
                + " or 'month-first'.");
      }
      int year = parseInt(parts.group(4));
      return (order == null ? first > 12 : order.equals("day-first"))
          ? LocalDate.of(year, second, first)
          : LocalDate.of(year, first, second);
    } else if (parts.usePattern(DAY_AND_NAME).matches()
        || parts.usePattern(NAME_AND_DAY).matches()) {
      String name = parts.group("month").toUpperCase(Locale.ROOT);
      for (Month month : Month.values()) {
        if (month.name().startsWith(name)) {
          return LocalDate.of(parseInt(parts.group("year")), month, parseInt(parts.group("day")));
        }
      }
    }
    throw unknown(whole);
  }

  private static LocalTime clock(Matcher time) {
    int hour = parseInt(time.group(1));
    if (time.group(5) != null) {
      if (hour < 1 || hour > 12) {
        throw new DateTimeException("with AM or PM the hour is from 1 to 12");
      }
      hour = hour % 12 + (time.group(5).equalsIgnoreCase("P") ? 12 : 0);
    }
    return LocalTime.of(
        hour,
        parseInt(time.group(2)),
        time.group(3) == null ? 0 : parseInt(time.group(3)),
        time.group(4) == null ? 0 : parseInt(time.group(4) + "000000000", 0, 9, 10));
  }

  private static @Nullable ZoneOffset offset(Matcher time) {
    String offset = time.group(6);
    if (offset == null) {
      return null;
    }
    return Character.isLetter(offset.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(offset);
  }

  private BadValue unknown(String text) {
    return BadValue.of(
        text,
        "is not a date like 2026-01-15 or 2026-01-15 11:30:00." + Converters.textAdvice(options));
  }

  private static BadValue impossible(String text, DateTimeException cause) {
    return BadValue.of(text, "does not exist (" + cause.getMessage() + "). Correct it.");
  }
}
