package dev.thaw.cli.internal.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine.ParentCommand;

/** A command that starts Flink, and so needs a log file and a way to cancel jobs. */
abstract class FlinkCommand implements Callable<Integer> {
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
    Path log = LogFile.start(thaw.verbose);
    AtomicBoolean keepLog = new AtomicBoolean(thaw.verbose);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> LogFile.finish(log, keepLog.get())));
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
}
