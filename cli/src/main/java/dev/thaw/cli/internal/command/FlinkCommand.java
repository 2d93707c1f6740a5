package dev.thaw.cli.internal.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.LogManager;
import picocli.CommandLine.ParentCommand;

/** A command that starts Flink, and so needs a log file and a way to cancel jobs. */
abstract class FlinkCommand implements Callable<Integer> {
  private static final String LOGGER = "org.slf4j.simpleLogger.";

  @ParentCommand
  @SuppressWarnings("NullAway.Init")
  ThawCommand thaw;

  /** Returns the exit status. */
  abstract int run() throws Exception;

  /** Whether a program reads standard output, so that nothing but results may be printed there. */
  boolean reservesOutput() {
    return false;
  }

  @Override
  public final Integer call() throws Exception {
    if (!thaw.streams().ownsProcess()) {
      return run();
    }
    Path log = startLog();
    AtomicBoolean keepLog = new AtomicBoolean(thaw.verbose);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> finishLog(log, keepLog.get())));
    CtrlC.install();
    // Flink's print connector and users' functions write to System.out.
    System.setOut(
        reservesOutput()
            ? System.err
            : new PrintStream(
                thaw.streams().out().screen().share(new FileOutputStream(FileDescriptor.out)),
                true,
                UTF_8));
    int status;
    try {
      status = run();
    } catch (Exception e) {
      status = thaw.report(e);
    }
    keepLog.set(thaw.verbose || (status == ThawCommand.FAILED && Files.size(log) > 0));
    return status;
  }

  /** Logs to a new temporary file. It must be called before the first logger is created. */
  private Path startLog() throws IOException {
    Path file = Files.createTempFile("thaw-", ".log");
    System.setProperty(LOGGER + "logFile", file.toString());
    System.setProperty(LOGGER + "defaultLogLevel", thaw.verbose ? "info" : "warn");
    System.setProperty(LOGGER + "showDateTime", "true");
    System.setProperty(LOGGER + "dateTimeFormat", "yyyy-MM-dd HH:mm:ss.SSS");
    // Some JDBC drivers log through the JDK, whose default handler is the terminal.
    LogManager.getLogManager().reset();
    return file;
  }

  /** Tells the user where the log is, or deletes it. */
  private static void finishLog(Path file, boolean keep) {
    if (keep || !file.toFile().delete()) {
      System.err.println("Flink's log: " + file);
    }
  }
}
