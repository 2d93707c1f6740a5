package dev.thaw.flink.source.internal.changelog;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A bounded queue from a thread that may block to a Flink task, which waits on a future. */
public final class Handover<T> {
  private final BlockingQueue<T> queue;
  private volatile CompletableFuture<Void> available = new CompletableFuture<>();
  private volatile boolean closed;

  public Handover(BlockingQueue<T> queue) {
    this.queue = queue;
  }

  /** Waits for room, and throws {@link CancellationException} once the queue is closed. */
  public void put(T next) {
    try {
      boolean queued = false;
      // A library may have swallowed the interrupt, so check the flag too.
      while (!closed && !queued) {
        queued = queue.offer(next, 1, TimeUnit.SECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
    if (closed) {
      throw new CancellationException();
    }
    wake();
  }

  /** Returns null if nothing is ready, and {@link #available} then says when to ask again. */
  public @Nullable T poll() {
    T next = queue.poll();
    if (next == null && available.isDone()) {
      available = new CompletableFuture<>();
      // An item that arrived just now completed the old future, so look again.
      next = queue.poll();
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

  public boolean isClosed() {
    return closed;
  }

  public void close() {
    closed = true;
  }
}
