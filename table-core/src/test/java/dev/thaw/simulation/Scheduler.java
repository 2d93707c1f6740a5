package dev.thaw.simulation;

import dev.thaw.internal.base.path.UniqueIds;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Runs tasks on threads of their own but one at a time, in the order of a simulated clock. So all
 * their choices come from one random source, and a seed replays.
 */
final class Scheduler {
  /** Unwinds a task whose process is dead. Product code catches no errors, so it cannot tidy up. */
  static final class Killed extends Error {
    private static final long serialVersionUID = 1L;

    Killed() {
      super(null, null, false, false);
    }
  }

  private record Turn(long millis, long order, Runnable start) {}

  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          work -> {
            Thread thread = new Thread(work, "simulation");
            thread.setDaemon(true);
            return thread;
          });

  private final Random random;
  private final PriorityQueue<Turn> turns =
      new PriorityQueue<>(Comparator.comparingLong(Turn::millis).thenComparingLong(Turn::order));
  private final List<Semaphore> waiting = new ArrayList<>();
  private final Semaphore finished = new Semaphore(0);
  private long millis = Instant.parse("2026-01-01T00:00:00Z").toEpochMilli();
  private long leaps;
  private long order;
  private Throwable failure;

  Scheduler(Random random) {
    this.random = random;
  }

  long now() {
    return millis + leaps;
  }

  /** Time passes with no task getting any further. */
  void leap(long by) {
    leaps += by;
  }

  void spawn(long delay, Runnable task) {
    queue(delay, () -> THREADS.execute(() -> runTask(task)));
  }

  void pause(long delay) {
    Semaphore resume = new Semaphore(0);
    queue(delay, resume::release);
    yieldUntil(resume);
  }

  /** Pauses until some time after the next {@link #signal}. */
  void await() {
    Semaphore resume = new Semaphore(0);
    waiting.add(resume);
    yieldUntil(resume);
  }

  void signal() {
    waiting.forEach(resume -> queue(random.nextInt(1_000), resume::release));
    waiting.clear();
  }

  /** Runs until no task is left, and returns the first failure of one, or null. */
  Throwable run() throws InterruptedException {
    handOn();
    return finished.tryAcquire(5, TimeUnit.MINUTES) ? failure : new AssertionError("A task hangs");
  }

  private void runTask(Runnable task) {
    try {
      if (failure == null) {
        UniqueIds.simulate(() -> new UUID(random.nextLong(), random.nextLong()), task);
      }
    } catch (RuntimeException | Error e) {
      failure = failure == null ? e : failure;
    }
    handOn();
  }

  private void yieldUntil(Semaphore resume) {
    handOn();
    resume.acquireUninterruptibly();
    if (failure != null) {
      throw new Killed();
    }
  }

  private void queue(long delay, Runnable start) {
    turns.add(new Turn(millis + delay, order++, start));
  }

  private void handOn() {
    if (turns.isEmpty() && !waiting.isEmpty()) {
      failure = failure == null ? new AssertionError("A task waits for ever") : failure;
      signal();
    }
    Turn next = turns.poll();
    if (next == null) {
      finished.release();
    } else {
      millis = next.millis();
      next.start().run();
    }
  }
}
