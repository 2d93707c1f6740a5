package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.option.SessionZone;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;

/** Reads the arguments of procedures. Flink passes null for NULL, and for one that was left out. */
public final class Arguments {
  private Arguments() {}

  public static <T> T required(String name, @Nullable T value) {
    if (value == null) {
      throw new InvalidInputException("The argument '" + name + "' is NULL. Give it a value.");
    }
    return value;
  }

  /** The session's {@code table.local-time-zone}. */
  public static ZoneId zone(ProcedureContext context) {
    return SessionZone.of(context.getExecutionEnvironment().getConfiguration());
  }

  /** The moment that an argument of type {@code TIMESTAMP(3)} means in the session's zone. */
  public static Instant instant(ProcedureContext context, LocalDateTime time) {
    return time.atZone(zone(context)).toInstant();
  }

  /** Reads a duration as Flink's options spell it, such as {@code 7 d}. */
  public static Duration duration(String name, String text) {
    try {
      return TimeUtils.parseDuration(text);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(
          String.format(
              "The argument '%s' is '%s', which is no length of time. Write it like '7 days' or '12"
                  + " h'.",
              name, text));
    }
  }
}
