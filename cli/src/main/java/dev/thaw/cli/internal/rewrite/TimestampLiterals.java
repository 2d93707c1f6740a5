package dev.thaw.cli.internal.rewrite;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.time.ParsedTime;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Turns the times in a statement into Flink's TIMESTAMP literals. */
final class TimestampLiterals {
  private static final DateTimeFormatter LITERAL =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT);

  private TimestampLiterals() {}

  /** Whether Flink takes this quoted text after {@code TIMESTAMP}. */
  static boolean isStock(String quoted) {
    return quoted.matches("'\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d(\\.\\d+)?'");
  }

  /** A time without an offset is in the given zone. */
  static Instant parse(String text, ZoneId zone) {
    ParsedTime time = ParsedTime.tryParse(text);
    if (time == null) {
      throw new InvalidInputException(
          "'"
              + text
              + "' is not a time. Write it like '2024-01-15 11:30:00', with +08:00 or Z at the end"
              + " for an offset.");
    }
    return time.atZone(zone).toInstant();
  }

  /** The literal that means the same moment in the session's zone. */
  static String toLocalLiteral(Instant time, ZoneId zone) {
    LocalDateTime local = LocalDateTime.ofInstant(time, zone);
    if (!local.atZone(zone).toInstant().equals(time)) {
      throw new InvalidInputException(
          time
              + " is in the hour that "
              + zone
              + " has twice. Run SET 'table.local-time-zone'='UTC' first.");
    }
    return "TIMESTAMP '" + LITERAL.format(local) + "'";
  }
}
