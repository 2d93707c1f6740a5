package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.sql.ProcedureJobs;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Turns Ctrl-C into an interrupt of the thread at work. With none at work, it ends the process. */
final class CtrlC {
  private static final AtomicReference<@Nullable Thread> WORKER = new AtomicReference<>();

  private static final Duration PATIENCE = Duration.ofSeconds(3);
  private static volatile Instant lastInterrupt = Instant.EPOCH;

  private CtrlC() {}

  /**
   * A shutdown hook would race Flink's own, which pull files away from under the job. The JDK's
   * signal API is called by reflection, since javac warns of it in a way that cannot be silenced.
   */
  static void install() throws ReflectiveOperationException {
    Class<?> signal = Class.forName("sun.misc.Signal");
    Class<?> handler = Class.forName("sun.misc.SignalHandler");
    Runnable action = CtrlC::pressed;
    Object proxy =
        MethodHandleProxies.asInterfaceInstance(
            handler,
            MethodHandles.dropArguments(
                MethodHandles.publicLookup()
                    .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                    .bindTo(action),
                0,
                signal));
    signal
        .getMethod("handle", signal, handler)
        .invoke(null, signal.getConstructor(String.class).newInstance("INT"), proxy);
  }

  /** Does work that the first Ctrl-C interrupts. */
  static void interrupts(Callable<?> work) throws Exception {
    WORKER.set(Thread.currentThread());
    try {
      work.call();
    } catch (Exception e) {
      // Whatever an interrupt broke on its way is no news to the user.
      throw Thread.interrupted() || WORKER.get() == null ? new InterruptedException() : e;
    } finally {
      WORKER.set(null);
    }
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  /**
   * A shell outlives an impatient second press. A later one is the way out of a stuck statement.
   */
  static void pressedInShell() {
    if (WORKER.get() != null || Instant.now().isAfter(lastInterrupt.plus(PATIENCE))) {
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
