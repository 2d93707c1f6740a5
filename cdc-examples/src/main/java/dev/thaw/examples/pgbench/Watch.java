package dev.thaw.examples.pgbench;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Waits for a run to get somewhere, shows its progress, and fails as soon as a part of it has. */
final class Watch {
  private static final Duration PATIENCE = Duration.ofMinutes(5);
  private static final Duration POLL = Duration.ofMillis(500);
  private static final Duration PROGRESS = Duration.ofSeconds(4);

  private final Consumer<String> output;

  private final List<Check> checks = new ArrayList<>();
  private final long started = System.nanoTime();
  private long printed = started;
  private Supplier<String> progress = () -> "";

  /** Throws once a part has failed. */
  interface Check {
    void run() throws IOException;
  }

  /** What a run waits for. */
  interface Condition {
    boolean holds() throws IOException;
  }

  Watch(Consumer<String> output) {
    this.output = output;
  }

  void show(Supplier<String> state) {
    progress = state;
  }

  void add(Check check) {
    checks.add(check);
  }

  void say(String text) {
    printed = System.nanoTime();
    output.accept("%3d s  %s".formatted(Duration.ofNanos(printed - started).toSeconds(), text));
  }

  void until(String what, Condition condition) throws IOException {
    if (!reaches(condition)) {
      throw new ExampleException(
          "Gave up after " + PATIENCE.toMinutes() + " minutes of waiting until " + what + ".");
    }
  }

  /** False if the condition did not come true in time. */
  boolean reaches(Condition condition) throws IOException {
    long since = System.nanoTime();
    while (System.nanoTime() - since < PATIENCE.toNanos()) {
      for (Check check : checks) {
        check.run();
      }
      if (condition.holds()) {
        return true;
      } else if (System.nanoTime() - printed > PROGRESS.toNanos()) {
        say("  " + progress.get());
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
    return false;
  }
}
