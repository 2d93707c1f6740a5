package dev.thaw.examples.pgbench;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Waits for a run to get somewhere, shows its progress, and fails as soon as a part of it has. */
final class Watch {
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final Duration POLL = Duration.ofMillis(500);
  private static final Duration PROGRESS = Duration.ofSeconds(4);

  private final Consumer<String> output;
  private final Supplier<String> progress;
  private final List<Check> checks = new ArrayList<>();
  private final long started = System.nanoTime();
  private long printed = started;

  /** Throws once a part has failed. */
  interface Check {
    void run() throws IOException;
  }

  Watch(Consumer<String> output, Supplier<String> progress) {
    this.output = output;
    this.progress = progress;
  }

  void add(Check check) {
    checks.add(check);
  }

  void remove(Check check) {
    checks.remove(check);
  }

  void say(String text) {
    printed = System.nanoTime();
    output.accept("%3d s  %s".formatted(Duration.ofNanos(printed - started).toSeconds(), text));
  }

  void until(String what, BooleanSupplier condition) throws IOException {
    if (!reaches(condition)) {
      throw new ExampleException(
          "Gave up after " + PATIENCE.toMinutes() + " minutes of waiting until " + what + ".");
    }
  }

  /** False if the condition did not come true in time. */
  boolean reaches(BooleanSupplier condition) throws IOException {
    long since = System.nanoTime();
    while (System.nanoTime() - since < PATIENCE.toNanos()) {
      for (Check check : checks) {
        check.run();
      }
      if (condition.getAsBoolean()) {
        return true;
      } else if (System.nanoTime() - printed > PROGRESS.toNanos()) {
        say("  " + progress.get());
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
    return false;
  }
}
