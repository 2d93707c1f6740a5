package dev.thaw.internal.base.time;

import static java.lang.Integer.parseInt;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A date and time that a user wrote, in an option, a statement or an input file. Every spelling
 * that has only one meaning is accepted, and a date alone stands for its midnight.
 *
 * <p>Parsing throws {@link DateTimeParseException} for an unknown spelling, and a plain {@link
 * DateTimeException} for a time that does not exist.
 */
public record ParsedTime(LocalDateTime local, @Nullable ZoneOffset offset) {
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
              + "(?: *(Z|UTC|[+-]\\d\\d(?::?\\d\\d){0,2})(?:\\[([^\\]]+)])?)?");

  /** A date such as 01/02/2026, which may start with the day or with the month. */
  public static final class AmbiguousDateException extends DateTimeException {
    private static final long serialVersionUID = 1L;

    AmbiguousDateException() {
      super("it may start with the day or with the month");
    }
  }

  /** Null if the text is no time, or if its meaning is in doubt. */
  public static @Nullable ParsedTime tryParse(String text) {
    try {
      return parse(text.strip(), null);
    } catch (DateTimeException e) {
      return null;
    }
  }

  /** {@code dayFirst} says how to read a date that ends with its year; null if that is unknown. */
  public static ParsedTime parse(String text, @Nullable Boolean dayFirst) {
    int colon = text.indexOf(':');
    if (colon < 0) {
      return new ParsedTime(date(text, dayFirst).atStartOfDay(), null);
    }
    int hour = Math.max(0, colon > 1 && isGap(text.charAt(colon - 2)) ? colon - 1 : colon - 2);
    int dateEnd = hour;
    while (dateEnd > 0 && isGap(text.charAt(dateEnd - 1))) {
      dateEnd--;
    }
    String date = text.substring(0, dateEnd);
    Matcher time = TIME.matcher(text).region(hour, text.length());
    // Without a gap, only a two-digit day shows where the hour begins.
    if (!time.matches() || (dateEnd == hour && !date.matches(".*-\\d\\d-\\d\\d"))) {
      throw unknown(text);
    }
    return new ParsedTime(date(date, dayFirst).atTime(clock(time)), offset(time));
  }

  /** A time of day alone, which is put on 1 January 1970. */
  public static ParsedTime parseTimeOfDay(String text) {
    Matcher time = TIME.matcher(text);
    if (!time.matches()) {
      throw unknown(text);
    }
    return new ParsedTime(LocalDate.EPOCH.atTime(clock(time)), offset(time));
  }

  /** The zone applies only if the text has no offset. */
  public ZonedDateTime atZone(ZoneId zone) {
    return local.atZone(offset == null ? zone : offset);
  }

  private static boolean isGap(char c) {
    return c == ' ' || c == 'T' || c == 't';
  }

  private static LocalDate date(String text, @Nullable Boolean dayFirst) {
    Matcher parts = YEAR_FIRST.matcher(text);
    if (parts.matches()) {
      return LocalDate.of(
          parseInt(parts.group(1)), parseInt(parts.group(3)), parseInt(parts.group(4)));
    } else if (parts.usePattern(YEAR_LAST).matches()) {
      int first = parseInt(parts.group(1));
      int second = parseInt(parts.group(3));
      if (dayFirst == null && first != second && first <= 12 && second <= 12) {
        throw new AmbiguousDateException();
      }
      int year = parseInt(parts.group(4));
      return (dayFirst == null ? first > 12 : dayFirst)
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
    throw unknown(text);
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
    } else if (time.group(7) != null) {
      // In +01:00[Europe/Paris] the offset decides, but the region must exist.
      var unused = ZoneId.of(time.group(7));
    }
    return Character.isLetter(offset.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(offset);
  }

  private static DateTimeParseException unknown(String text) {
    return new DateTimeParseException("it is not a date or time", text, 0);
  }
}
