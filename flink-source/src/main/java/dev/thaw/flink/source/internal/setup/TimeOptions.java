package dev.thaw.flink.source.internal.setup;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.internal.base.time.ParsedTime;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import org.apache.flink.configuration.ConfigOption;
import org.jspecify.annotations.Nullable;

/** Reads an option that gives a time, in epoch milliseconds or as text. */
final class TimeOptions {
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
    ParsedTime parsed = ParsedTime.tryParse(text);
    if (parsed == null) {
      throw new InvalidInputException(
          "Option '"
              + option.key()
              + "' cannot be '"
              + text
              + "'. Give epoch milliseconds, or a time like '2025-01-15 11:30:00', which may end in"
              + " 'Z' or '+08:00'.");
    }
    return parsed.atZone(zone);
  }
}
