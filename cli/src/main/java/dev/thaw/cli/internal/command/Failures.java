package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.output.Text;
import dev.thaw.error.ThawException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds, in a chain of causes, the few lines that tell a user what went wrong. */
final class Failures {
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

  private Failures() {}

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

  private static String message(Throwable link) {
    String message = link.getMessage();
    if (message == null || message.isBlank()) {
      return link.getClass().getName();
    } else if (link instanceof ClassNotFoundException || link instanceof NoClassDefFoundError) {
      return "Class not found: " + message + ". Add its jar with --jar.";
    }
    // Flink lists every token its parser could take, and every option of a table, secrets included.
    return CLASS_NAME
        .matcher(message)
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
