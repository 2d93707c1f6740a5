package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.sql.ProcedureJobs;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.util.function.RunnableWithException;
import org.jline.utils.Signals;
import org.jspecify.annotations.Nullable;

/** Turns Ctrl-C into an interrupt of the working thread. If there is none, it ends the process. */
final class CtrlC {
  private static final AtomicReference<@Nullable Thread> WORKER = new AtomicReference<>();

  private static final Duration GRACE_PERIOD = Duration.ofSeconds(3);
  private static volatile Instant lastInterrupt = Instant.EPOCH;

  private CtrlC() {}

  /**
   * Handles the signal itself: a shutdown hook would race Flink's, which delete the job's files.
   */
  static void install() {
    Signals.register("INT", CtrlC::pressed);
  }

  /** Runs work that the first Ctrl-C interrupts. */
  static void interrupts(RunnableWithException work) throws Exception {
    WORKER.set(Thread.currentThread());
    try {
      work.run();
    } catch (Exception e) {
      // A failure that the interrupt caused is not worth reporting.
      throw Thread.interrupted() || WORKER.get() == null ? new InterruptedException() : e;
    } finally {
      WORKER.set(null);
    }
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  /** Ignores a quick second press, so the shell survives it. A later press ends a stuck process. */
  static void pressedInShell() {
    if (WORKER.get() != null || Instant.now().isAfter(lastInterrupt.plus(GRACE_PERIOD))) {
      pressed();
    }
  }

  private static void pressed() {
    Thread worker = WORKER.getAndSet(null);
    if (worker == null) {
      System.exit(ThawCommand.INTERRUPTED);
    } else {
      lastInterrupt = Instant.now();
      worker.interrupt();
      ProcedureJobs.cancel(worker);
    }
  }
}
