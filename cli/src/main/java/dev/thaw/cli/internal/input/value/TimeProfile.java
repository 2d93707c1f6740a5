package dev.thaw.cli.internal.input.value;

import dev.thaw.internal.base.time.ParsedTime;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.time.DateTimeException;
import java.time.temporal.ChronoField;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The dates and timestamps of one column. */
final class TimeProfile {
  private static final int MAX_LENGTH = 80;
  private static final int MONTHS = 12;
  private static final int FIRST_YEAR_IN_NANOS = 1678;
  private static final int LAST_YEAR_IN_NANOS = 2261;
  private static final Pattern YEAR_LAST = Pattern.compile("(\\d\\d?)[-/.](\\d\\d?)[-/.]\\d{4}");

  /** Such as 2024.1.5. */
  private static final Pattern VERSION = Pattern.compile("\\d{4}\\.(\\d\\.\\d\\d?|\\d\\d\\.\\d)");

  private enum Trait {
    DAY_FIRST,
    MONTH_FIRST,
    CLOCK,
    OFFSET,
    NO_OFFSET,
    NANOS,
    FAR_YEAR,
    VERSION
  }

  private final Set<Trait> traits = EnumSet.noneOf(Trait.class);

  /** Returns false if the text is no date or timestamp. */
  boolean add(String text) {
    ParsedTime time = text.length() > MAX_LENGTH ? null : parse(text);
    if (time == null) {
      return false;
    }
    Matcher date = YEAR_LAST.matcher(text);
    if (date.lookingAt()) {
      note(Trait.DAY_FIRST, Integer.parseInt(date.group(1)) > MONTHS);
      note(Trait.MONTH_FIRST, Integer.parseInt(date.group(2)) > MONTHS);
    }
    int year = time.local().getYear();
    note(Trait.CLOCK, text.indexOf(':') >= 0);
    note(Trait.NANOS, time.local().get(ChronoField.NANO_OF_SECOND) % 1000 != 0);
    note(Trait.FAR_YEAR, year < FIRST_YEAR_IN_NANOS || year > LAST_YEAR_IN_NANOS);
    note(Trait.VERSION, VERSION.matcher(text).matches());
    traits.add(time.offset() == null ? Trait.NO_OFFSET : Trait.OFFSET);
    return true;
  }

  private static @Nullable ParsedTime parse(String text) {
    try {
      return ParsedTime.parse(text, null);
    } catch (ParsedTime.AmbiguousDateException e) {
      // It is a date in either order, if its other parts are right.
      return ParsedTime.tryParse(
          YEAR_LAST
              .matcher(text)
              .replaceFirst(date -> "1/1/" + StringUtils.right(date.group(), 4)));
    } catch (DateTimeException e) {
      return null;
    }
  }

  /** Whether the text is a time of day that could be neither a score nor a duration in minutes. */
  static boolean isTimeOfDay(String text) {
    try {
      ParsedTime time = ParsedTime.parseTimeOfDay(text);
      return time.offset() == null
          && time.local().get(ChronoField.NANO_OF_SECOND) % 1000 == 0
          && text.length() > "11:30".length();
    } catch (DateTimeException e) {
      return false;
    }
  }

  private void note(Trait trait, boolean applies) {
    if (applies) {
      traits.add(trait);
    }
  }

  void addAll(TimeProfile other) {
    traits.addAll(other.traits);
  }

  /** The values of {@code date-order} that some date shows. */
  Set<String> shownOrders() {
    Set<String> orders = new HashSet<>();
    if (traits.contains(Trait.DAY_FIRST)) {
      orders.add("day-first");
    }
    if (traits.contains(Trait.MONTH_FIRST)) {
      orders.add("month-first");
    }
    return orders;
  }

  /** Text, if no type of time holds them all. */
  Type type() {
    boolean hasOffset = traits.contains(Trait.OFFSET);
    boolean hasNanos = traits.contains(Trait.NANOS);
    if (traits.contains(Trait.VERSION)
        || (hasOffset && traits.contains(Trait.NO_OFFSET))
        || (hasNanos && traits.contains(Trait.FAR_YEAR))) {
      return Types.STRING;
    } else if (hasNanos) {
      return hasOffset ? Types.TIMESTAMPTZ_NS : Types.TIMESTAMP_NS;
    }
    return hasOffset
        ? Types.TIMESTAMPTZ
        : traits.contains(Trait.CLOCK) ? Types.TIMESTAMP : Types.DATE;
  }
}
