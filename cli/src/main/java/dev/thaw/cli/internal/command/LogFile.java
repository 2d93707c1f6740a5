package dev.thaw.cli.internal.command;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.logging.LogManager;

/** Sends the logs of Flink and other libraries to a file, never to the terminal. */
public final class LogFile {
  private static final String SETTING = "org.slf4j.simpleLogger.";

  private LogFile() {}

  /**
   * Turns logging off. Like {@link #start}, it must be called before the first logger is created.
   */
  public static void silence() {
    System.setProperty(SETTING + "defaultLogLevel", "off");
  }

  /** Logs to a new temporary file. */
  static Path start(boolean verbose) throws IOException {
    Path file = Files.createTempFile("thaw-", ".log");
    System.setProperty(SETTING + "logFile", file.toString());
    System.setProperty(SETTING + "defaultLogLevel", verbose ? "info" : "warn");
    System.setProperty(SETTING + "showDateTime", "true");
    System.setProperty(SETTING + "dateTimeFormat", "yyyy-MM-dd HH:mm:ss.SSS");
    // Some JDBC drivers log through the JDK, whose default handler is the terminal.
    LogManager.getLogManager().reset();
    return file;
  }

  /** Tells the user where the file is, or deletes it. */
  static void finish(Path file, boolean keep) {
    if (keep || !file.toFile().delete()) {
      System.err.println("Flink's log: " + file);
    }
  }
}
