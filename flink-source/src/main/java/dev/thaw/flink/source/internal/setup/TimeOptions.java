package dev.thaw.flink.source.internal.setup;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.OptionValues;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import org.apache.flink.configuration.ConfigOption;
import org.jspecify.annotations.Nullable;

/** Reads an option that gives a time, in epoch milliseconds or as text. */
final class TimeOptions {
  private static final DateTimeFormatter TEXT =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .appendPattern("uuuu-MM-dd[['T'][ ]HH:mm[:ss]")
          .optionalStart()
          .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, true)
          .optionalEnd()
          .appendPattern("[ ][XXX][X]]")
          .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private TimeOptions() {}

  /** A time without an offset of its own is in the zone. Null if the option is not given. */
  static @Nullable ZonedDateTime find(
      OptionValues options, ConfigOption<String> option, ZoneId zone) {
    String text = options.find(option);
    if (text == null) {
      return null;
    } else if (text.strip().matches("-?\\d{1,18}")) {
      return Instant.ofEpochMilli(Long.parseLong(text.strip())).atZone(zone);
    }
    try {
      TemporalAccessor parsed = TEXT.parse(text.strip());
      ZoneOffset offset = parsed.query(TemporalQueries.offset());
      return LocalDateTime.from(parsed).atZone(offset == null ? zone : offset);
    } catch (DateTimeException e) {
      throw new InvalidInputException(
          "Option '"
              + option.key()
              + "' cannot be '"
              + text
              + "'. Give epoch milliseconds, or a time like '2025-01-15 11:30:00', which may end in"
              + " 'Z' or '+08:00'.");
    }
  }
}
