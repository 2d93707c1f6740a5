package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.output.Screen;
import dev.thaw.cli.internal.output.Text;
import dev.thaw.cli.internal.sql.JobCounts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.Supplier;

/** Keeps the status of a running statement on the screen, once it has taken a second. */
final class Progress implements AutoCloseable {
  private static final Duration DELAY = Duration.ofSeconds(1);
  private static final Duration INTERVAL = Duration.ofMillis(200);

  private final Screen screen;
  private final JobCounts counts;
  private final long started = System.nanoTime();
  private final Timer timer = new Timer("thaw-progress", true);
  private Supplier<List<String>> above = List::of;
  private boolean closed;

  Progress(Screen screen, JobCounts counts) {
    this.screen = screen;
    this.counts = counts;
    if (screen.exists()) {
      timer.schedule(
          new TimerTask() {
            @Override
            public void run() {
              draw();
            }
          },
          DELAY.toMillis(),
          INTERVAL.toMillis());
    }
  }

  /** Draws these lines above the status from now on. */
  synchronized void show(Supplier<List<String>> lines) {
    above = lines;
  }

  private synchronized void draw() {
    if (!closed) {
      List<String> lines = new ArrayList<>(above.get());
      lines.add(
          screen.paint(
              Screen.Ink.DIM,
              "Running for " + Text.duration(elapsed()) + work() + ". Ctrl-C cancels."));
      screen.showStatus(lines);
    }
  }

  Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - started);
  }

  /** Such as ": 5 rows read, 1 snapshot committed"; empty before any. */
  String work() {
    long rows = counts.rowsRead();
    long snapshots = counts.snapshotsCommitted();
    return (rows + snapshots == 0 ? "" : ": " + Text.count(rows, "row") + " read")
        + (snapshots == 0 ? "" : ", " + Text.count(snapshots, "snapshot") + " committed");
  }

  @Override
  public synchronized void close() {
    closed = true;
    timer.cancel();
    screen.showStatus(List.of());
  }
}
