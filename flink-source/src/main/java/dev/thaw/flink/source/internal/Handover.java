package dev.thaw.flink.source.internal;

import dev.thaw.flink.common.internal.FatalFailures;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * A thread that reads a table, and a bounded queue from it to a Flink task, which waits on a
 * future. So checkpoints never wait for storage or a sort.
 */
public final class Handover<T> {
  private static final int QUEUED_BATCHES = 4;

  private final Object table;
  private final BlockingQueue<T> queue;
  private final ExecutorService thread;
  private volatile CompletableFuture<Void> available = new CompletableFuture<>();
  private volatile @Nullable Throwable failure;

  /** {@code table} names the thread, and the table in errors. */
  public Handover(Object table) {
    this(table, new ArrayBlockingQueue<>(QUEUED_BATCHES));
  }

  Handover(Object table, BlockingQueue<T> queue) {
    this.table = table;
    this.queue = queue;
    this.thread =
        Executors.newSingleThreadExecutor(new ExecutorThreadFactory("Thaw reader of " + table));
  }

  /** Runs work that calls {@link #put} on the thread, after all earlier work has succeeded. */
  public void fetch(Runnable work) {
    thread.execute(
        () -> {
          try {
            if (failure == null) {
              work.run();
            }
          } catch (Throwable e) {
            // Errors too, or the task would wait for ever.
            failure = e;
            wake();
          }
        });
  }

  /** Waits for room, and throws {@link CancellationException} once the queue is closed. */
  public void put(T next) {
    try {
      boolean queued = false;
      // A library may have swallowed the interrupt, so check for a shutdown too.
      while (!thread.isShutdown() && !queued) {
        queued = queue.offer(next, 1, TimeUnit.SECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
    if (thread.isShutdown()) {
      throw new CancellationException();
    }
    wake();
  }

  /**
   * Returns null if nothing is ready, and {@link #available} then says when to ask again. Throws
   * once the queue is empty if the work has failed.
   */
  public @Nullable T poll() {
    T next = queue.poll();
    if (next == null) {
      if (available.isDone()) {
        available = new CompletableFuture<>();
      }
      // An item or a failure that arrived just now completed the old future, so look again.
      Throwable failed = failure;
      next = queue.poll();
      if (next == null && failed != null) {
        throw FatalFailures.ofRead(table, failed);
      }
    }
    if (next != null) {
      // Flink may wait on the future even after it was told that there is more.
      wake();
    }
    return next;
  }

  public CompletableFuture<Void> available() {
    return available;
  }

  public void wake() {
    available.complete(null);
  }

  /** Waits for the thread to close its files and delete what it spilled. False if it still runs. */
  public boolean close() throws InterruptedException {
    thread.shutdownNow();
    return thread.awaitTermination(30, TimeUnit.SECONDS);
  }
}
