package dev.thaw.examples.pgbench;

import dev.thaw.servers.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Waits for conditions and prints the progress of a run. Fails as soon as a process or job fails.
 */
final class Progress {

  private static final Duration QUIET_LIMIT = Duration.ofSeconds(4);

  private final Consumer<String> output;

  private final List<Check> checks = new ArrayList<>();
  private final long started = System.nanoTime();
  private long printed = started;
  private Supplier<String> status = () -> "";

  /** Throws once a part has failed. */
  interface Check {
    void run() throws IOException;
  }

  Progress(Consumer<String> output) {
    this.output = output;
  }

  void show(Supplier<String> state) {
    status = state;
  }

  void add(Check check) {
    checks.add(check);
  }

  void say(String text) {
    printed = System.nanoTime();
    output.accept("%3d s  %s".formatted(Duration.ofNanos(printed - started).toSeconds(), text));
  }

  void until(String what, Wait.Condition condition) throws IOException {
    if (!reaches(condition)) {
      throw new ExampleException(
          "Gave up after " + Wait.LIMIT.toMinutes() + " minutes of waiting until " + what + ".");
    }
  }

  /** False if the condition did not come true in time. */
  boolean reaches(Wait.Condition condition) throws IOException {
    return Wait.reaches(
        () -> {
          for (Check check : checks) {
            check.run();
          }
          if (System.nanoTime() - printed > QUIET_LIMIT.toNanos()) {
            say("  " + status.get());
          }
          return condition.holds();
        });
  }
}
