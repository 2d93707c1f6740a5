package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.output.Text;
import dev.thaw.error.ThawException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Reduces a chain of causes to the few lines that tell a user what went wrong. */
final class FailureMessages {
  private static final int MAX_LINES = 12;
  private static final int MAX_LINE_LENGTH = 1000;

  /** Flink passes on a task's failure as text that starts with the exception's class name. */
  private static final Pattern CLASS_NAME =
      Pattern.compile("^(?:(?:[a-z]\\w*\\.)+[A-Z][\\w$]*(?:Exception|Error): )+");

  /** Messages that only say that something inside failed. */
  private static final Pattern WRAPPER =
      Pattern.compile(
          "Failed to (execute|fetch|wait)|Job execution failed|Recovery is suppressed|Could not"
              + " (start|forward|instantiate|execute)|One or more fetchers|SplitFetcher"
              + " thread|Global failure|Error while applying rule|Error when creating");

  /** Flink adds this once for each statement that encloses the faulty part. */
  private static final Pattern VALIDATION_FAILED = Pattern.compile("(SQL validation failed\\. )+");

  private static final Pattern UNTYPED_NULL =
      Pattern.compile("(?:From (line \\d+, column \\d+) to [^:]*: )?Illegal use of 'NULL'");

  private static final Pattern DISK_FULL =
      Pattern.compile("No space left on device|Disk quota exceeded|not enough space on the disk");

  private FailureMessages() {}

  static String describe(Throwable failure) {
    List<Throwable> chain = ExceptionUtils.getThrowableList(failure);
    for (Throwable cause : chain) {
      if (cause instanceof OutOfMemoryError) {
        return "Out of memory (%s). Give Java more, as in THAW_JAVA_OPTS=-Xmx4g."
            .formatted(cause.getMessage());
      } else if (cause instanceof ThawException
          || String.valueOf(cause.getMessage()).startsWith("dev.thaw.error.")) {
        return shortened(message(cause));
      }
    }
    for (Throwable cause : chain) {
      Matcher untyped = UNTYPED_NULL.matcher(message(cause));
      if (untyped.find()) {
        String place = untyped.group(1) == null ? "" : " at " + untyped.group(1);
        return "The NULL" + place + " needs a type, as in CAST(NULL AS STRING).";
      }
    }
    if (chain.stream().anyMatch(cause -> DISK_FULL.matcher(message(cause)).find())) {
      return diskFull(chain);
    }
    // The root cause says what was wrong. Its wrappers name the table, row or line.
    List<String> messages = new ArrayList<>();
    for (Throwable cause : chain) {
      String message = message(cause);
      boolean isInformative =
          cause.getCause() == null
              || (cause.getMessage() != null && !WRAPPER.matcher(message).lookingAt());
      if (isInformative && messages.stream().noneMatch(outer -> outer.contains(message))) {
        messages.add(message);
      }
    }
    return shortened(
        String.join("\n", messages.subList(Math.max(0, messages.size() - 3), messages.size())));
  }

  /** A failed write seldom names its file, but its stack shows who was writing. */
  private static String diskFull(List<Throwable> chain) {
    if (chain.stream()
        .flatMap(cause -> Stream.of(cause.getStackTrace()))
        .anyMatch(frame -> frame.getClassName().contains("flink.connector.file."))) {
      return "The disk that holds the 'path' of the filesystem table is full, so free some space"
          + " there.";
    }
    return "The temporary folder "
        + System.getProperty("java.io.tmpdir")
        + " is full, so free some space there or name another with"
        + " THAW_JAVA_OPTS=-Djava.io.tmpdir=DIR (unless SET gave Flink another folder, which is"
        + " then the full one).";
  }

  private static String message(Throwable cause) {
    String message = cause.getMessage();
    if (message == null || message.isBlank()) {
      return cause.getClass().getName();
    } else if (cause instanceof ClassNotFoundException || cause instanceof NoClassDefFoundError) {
      return "Class not found: " + message + ". Add its jar with --jar.";
    }
    // Flink lists every token its parser could take, and every option of a table, secrets included.
    return CLASS_NAME
        .matcher(VALIDATION_FAILED.matcher(message).replaceAll(""))
        .replaceFirst("")
        .replaceFirst("(?s)\\s*(Was expecting one of|Table options are):.*", "")
        .strip();
  }

  /** Joins Flink's one-word-per-line lists, and truncates a message that would fill the screen. */
  private static String shortened(String text) {
    return text.replaceAll(":\\R+(?=\\S+$|\\S+\\R)", ": ")
        .replaceAll("(?<=[^\\s.])\\R(?=\\S+$|\\S+\\R)", ", ")
        .lines()
        .filter(line -> !line.isBlank())
        .limit(MAX_LINES)
        .map(line -> StringUtils.abbreviate(line, MAX_LINE_LENGTH))
        .map(Text::withoutControls)
        .collect(Collectors.joining("\n  "));
  }
}
