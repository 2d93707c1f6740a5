package dev.thaw.cli.internal.output;

import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Shows on a terminal how far a piece of work is. Without a terminal it shows nothing. */
public final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 30;
  private static final long INTERVAL_NANOS = Duration.ofMillis(100).toNanos();

  private final Screen screen;
  private long drawnNanos = System.nanoTime();

  public ProgressBar(Screen screen) {
    this.screen = screen;
  }

  /** Redraws the bar, unless that was done a moment ago. {@code done} is from 0 to 1. */
  public void update(String activity, double done, long rows) {
    if (System.nanoTime() - drawnNanos >= INTERVAL_NANOS) {
      show(activity, done, rows);
    }
  }

  public void show(String activity, double done, long rows) {
    drawnNanos = System.nanoTime();
    int filled = (int) (done * WIDTH);
    String bar = "#".repeat(filled) + "-".repeat(WIDTH - filled);
    screen.showStatus(
        List.of(
            String.format(
                Locale.ROOT,
                "%-10s [%s] %3d%%  %s",
                activity,
                bar,
                (int) (done * 100),
                Text.count(rows, "row"))));
  }

  @Override
  public void close() {
    screen.showStatus(List.of());
  }
}
