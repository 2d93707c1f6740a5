package dev.thaw.servers;

import java.io.IOException;
import java.time.Duration;

/** Polls until another process has done something. */
public final class Wait {
  public static final Duration LIMIT = Duration.ofMinutes(5);
  private static final Duration PAUSE = Duration.ofMillis(200);

  /** What to wait for. It throws if waiting has become pointless. */
  public interface Condition {
    boolean holds() throws IOException;
  }

  private Wait() {}

  public static void until(String what, Condition condition) throws IOException {
    if (!reaches(condition)) {
      throw new IOException(
          "Gave up after " + LIMIT.toMinutes() + " minutes of waiting until " + what);
    }
  }

  /** False if the condition did not come true in time. */
  public static boolean reaches(Condition condition) throws IOException {
    long deadline = System.nanoTime() + LIMIT.toNanos();
    while (!condition.holds()) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      pause(PAUSE);
    }
    return true;
  }

  public static void pause(Duration time) throws IOException {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e);
    }
  }
}
