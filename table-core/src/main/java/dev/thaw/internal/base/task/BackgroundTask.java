package dev.thaw.internal.base.task;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Work that repeats on a thread of its own. A failure is logged, counted and tried again. */
public final class BackgroundTask {
  private static final Logger LOG = LoggerFactory.getLogger(BackgroundTask.class);
  private static final long FIRST_RETRY_MILLIS = 1_000;
  private static final long LAST_RETRY_MILLIS = 300_000;
  private static final long STOP_MILLIS = 2_000;

  private final String name;
  private final Runnable onFailure;
  private final Supplier<Duration> step;
  private final Thread thread;
  private boolean requested;
  private boolean finishing;
  private volatile boolean stopped;

  /** {@code step} does the work once, and says how long to wait before the next time. */
  public BackgroundTask(
      String name, Runnable onFailure, Duration firstWait, Supplier<Duration> step) {
    this.name = name;
    this.onFailure = onFailure;
    this.step = step;
    this.thread = new Thread(() -> repeat(firstWait), name);
    thread.setDaemon(true);
    thread.start();
  }

  /** Runs work once on such a thread, and waits for it up to a limit. A failure is not retried. */
  public static void runOnce(String name, Runnable onFailure, Duration limit, Runnable work) {
    Duration never = Duration.ofDays(1);
    BackgroundTask task =
        new BackgroundTask(
            name,
            onFailure,
            never,
            () -> {
              work.run();
              return never;
            });
    task.request();
    task.close(limit);
  }

  /** Runs the work soon, unless it is waiting after a failure. */
  public synchronized void request() {
    requested = true;
    notifyAll();
  }

  /** Lets the work that was requested go on for a while, then interrupts it. */
  public void close(Duration grace) {
    synchronized (this) {
      finishing = true;
      notifyAll();
    }
    try {
      if (!grace.isZero()) {
        thread.join(grace.toMillis());
      }
      stop();
      thread.join(STOP_MILLIS);
    } catch (InterruptedException e) {
      stop();
      Thread.currentThread().interrupt();
    }
  }

  private void stop() {
    stopped = true;
    thread.interrupt();
  }

  private void repeat(Duration firstWait) {
    long waitMillis = firstWait.toMillis();
    long retryMillis = FIRST_RETRY_MILLIS;
    try {
      while (awaitNextRun(waitMillis, retryMillis > FIRST_RETRY_MILLIS)) {
        try {
          waitMillis = step.get().toMillis();
          retryMillis = FIRST_RETRY_MILLIS;
        } catch (RuntimeException | Error e) {
          if (stopped) {
            return;
          }
          waitMillis = Math.min(retryMillis, LAST_RETRY_MILLIS);
          retryMillis = 2 * waitMillis;
          onFailure.run();
          LOG.warn(
              "{} failed. Writing goes on, and it is tried again in {} ms if the job still runs.",
              name,
              waitMillis,
              e);
        }
      }
    } catch (InterruptedException e) {
      LOG.debug("{} was stopped", name);
    }
  }

  /** Returns false when the task should end. */
  private synchronized boolean awaitNextRun(long waitMillis, boolean failed)
      throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(waitMillis);
    while (!finishing && (failed || !requested) && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    boolean runs = !stopped && (!finishing || (requested && !failed));
    requested = false;
    return runs;
  }
}
