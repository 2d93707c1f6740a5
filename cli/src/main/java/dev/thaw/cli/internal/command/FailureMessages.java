package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.output.Text;
import dev.thaw.error.ThawException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds, in a chain of causes, the few lines that tell a user what went wrong. */
final class FailureMessages {
  private static final int MAX_LINES = 12;
  private static final int MAX_LINE_LENGTH = 1000;

  /** Flink sends a task's failure on as text that starts with the name of its class. */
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

  private static final Pattern FILE_SINK = Pattern.compile("flink\\.connector\\.file\\.");

  private FailureMessages() {}

  static String describe(Throwable failure) {
    List<Throwable> chain = new ArrayList<>();
    for (Throwable next = failure; next != null && !chain.contains(next); next = next.getCause()) {
      chain.add(next);
    }
    for (Throwable link : chain) {
      if (link instanceof OutOfMemoryError) {
        return "Out of memory ("
            + link.getMessage()
            + "). Give Java more, as in THAW_JAVA_OPTS=-Xmx4g.";
      } else if (link instanceof ThawException
          || String.valueOf(link.getMessage()).startsWith("dev.thaw.error.")) {
        return shortened(message(link));
      }
    }
    for (Throwable link : chain) {
      Matcher untyped = UNTYPED_NULL.matcher(message(link));
      if (untyped.find()) {
        return "The NULL"
            + (untyped.group(1) == null ? "" : " at " + untyped.group(1))
            + " needs a type, as in CAST(NULL AS STRING).";
      }
    }
    if (chain.stream().anyMatch(link -> DISK_FULL.matcher(message(link)).find())) {
      return diskFull(chain);
    }
    // The root says what was wrong; the layers above it say with which table, row or line.
    List<String> messages = new ArrayList<>();
    for (Throwable link : chain) {
      String message = message(link);
      boolean informs =
          link.getCause() == null
              || (link.getMessage() != null && !WRAPPER.matcher(message).lookingAt());
      if (informs && messages.stream().noneMatch(outer -> outer.contains(message))) {
        messages.add(message);
      }
    }
    return shortened(
        String.join("\n", messages.subList(Math.max(0, messages.size() - 3), messages.size())));
  }

  /** A failed write seldom names its file, but its stack shows who was writing. */
  private static String diskFull(List<Throwable> chain) {
    if (chain.stream().anyMatch(link -> passedThrough(link, FILE_SINK))) {
      return "The disk that holds the 'path' of the filesystem table is full, so free some space"
          + " there.";
    }
    return "The temporary folder "
        + System.getProperty("java.io.tmpdir")
        + " is full, so free some space there or name another with"
        + " THAW_JAVA_OPTS=-Djava.io.tmpdir=DIR (unless SET gave Flink another folder, which is"
        + " then the full one).";
  }

  private static boolean passedThrough(Throwable link, Pattern classes) {
    return Stream.of(link.getStackTrace())
        .anyMatch(frame -> classes.matcher(frame.getClassName()).find());
  }

  private static String message(Throwable link) {
    String message = link.getMessage();
    if (message == null || message.isBlank()) {
      return link.getClass().getName();
    } else if (link instanceof ClassNotFoundException || link instanceof NoClassDefFoundError) {
      return "Class not found: " + message + ". Add its jar with --jar.";
    }
    // Flink lists every token its parser could take, and every option of a table, secrets included.
    return CLASS_NAME
        .matcher(VALIDATION_FAILED.matcher(message).replaceAll(""))
        .replaceFirst("")
        .replaceFirst("(?s)\\s*(Was expecting one of|Table options are):.*", "")
        .strip();
  }

  /** Joins Flink's lists of one word a line, and drops what would fill a screen. */
  private static String shortened(String text) {
    return text.replaceAll(":\\R+(?=\\S+$|\\S+\\R)", ": ")
        .replaceAll("(?<=[^\\s.])\\R(?=\\S+$|\\S+\\R)", ", ")
        .lines()
        .filter(line -> !line.isBlank())
        .limit(MAX_LINES)
        .map(
            line ->
                line.length() > MAX_LINE_LENGTH ? line.substring(0, MAX_LINE_LENGTH) + "..." : line)
        .map(Text::withoutControls)
        .collect(Collectors.joining("\n  "));
  }
}
