package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.output.Screen;
import dev.thaw.cli.internal.output.Text;
import dev.thaw.cli.internal.sql.JobCounts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/** Shows a status line for a statement that has run for more than a second. */
final class Progress implements AutoCloseable {
  private static final long DELAY_MILLIS = 1000;
  private static final long INTERVAL_MILLIS = 200;

  private final Screen screen;
  private final JobCounts counts;
  private final long started = System.nanoTime();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("thaw-progress"));
  private Supplier<List<String>> above = List::of;
  private boolean closed;

  Progress(Screen screen, JobCounts counts) {
    this.screen = screen;
    this.counts = counts;
    if (screen.exists()) {
      var unused =
          timer.scheduleWithFixedDelay(
              this::draw, DELAY_MILLIS, INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  /** Draws these lines above the status from now on. */
  synchronized void show(Supplier<List<String>> lines) {
    above = lines;
  }

  private synchronized void draw() {
    if (!closed) {
      List<String> lines = new ArrayList<>(above.get());
      String status = "Running for " + Text.duration(elapsed()) + work() + ". Ctrl-C cancels.";
      lines.add(screen.styled(Screen.Style.DIM, status));
      screen.showStatus(lines);
    }
  }

  Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - started);
  }

  /** Returns text such as ": 5 rows read, 1 snapshot committed", or nothing before any work. */
  String work() {
    long rows = counts.rowsRead();
    long snapshots = counts.snapshotsCommitted();
    return (rows + snapshots == 0 ? "" : ": " + Text.count(rows, "row") + " read")
        + (snapshots == 0 ? "" : ", " + Text.count(snapshots, "snapshot") + " committed");
  }

  @Override
  public synchronized void close() {
    closed = true;
    timer.shutdown();
    screen.showStatus(List.of());
  }
}
