package dev.thaw.internal.storage;

import dev.thaw.error.StorageException;
import dev.thaw.internal.base.task.StorageThreads;
import dev.thaw.io.Storage;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A call to storage that runs beside its caller, on the executor that the storage names. A thread
 * that waits for a request which has not begun runs it itself. So a request may wait for others,
 * and a busy executor makes no caller slower than it would be alone.
 */
public final class Request<T> {
  /** The most requests that one caller has under way. */
  public static final int AT_ONCE = StorageThreads.COUNT;

  private final String location;
  private final Future<T> result;

  private Request(String location, Future<T> result) {
    this.location = location;
    this.result = result;
  }

  /** Without an executor for the location, the call is made at once, and its failure thrown. */
  public static <T> Request<T> start(Storage storage, String location, Supplier<T> call) {
    return start(storage.executorFor(location), location, call);
  }

  static <T> Request<T> start(
      @Nullable ExecutorService executor, String location, Supplier<T> call) {
    if (executor == null) {
      return done(location, call.get());
    }
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    return new Request<>(location, executor.submit(() -> callWith(loader, call)));
  }

  static <T> Request<T> done(String location, T result) {
    return new Request<>(location, CompletableFuture.completedFuture(result));
  }

  /** A shared thread outlives the job that started it, and that job's class loader. */
  private static <T> T callWith(@Nullable ClassLoader loader, Supplier<T> call) {
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      return call.get();
    } finally {
      thread.setContextClassLoader(own);
    }
  }

  /** Makes a call for each location, and returns the results in order or the first failure. */
  public static <T> List<T> forEach(
      Storage storage, Collection<String> locations, Function<String, T> call) {
    List<T> results = new ArrayList<>();
    Queue<Request<T>> running = new ArrayDeque<>();
    try {
      for (String location : locations) {
        if (running.size() == AT_ONCE) {
          results.add(running.remove().await());
        }
        running.add(start(storage, location, () -> call.apply(location)));
      }
      while (!running.isEmpty()) {
        results.add(running.remove().await());
      }
      return results;
    } finally {
      running.forEach(Request::cancel);
    }
  }

  /** Returns the call's result, or throws its failure. An interrupt ends the wait. */
  public T await() {
    if (result instanceof RunnableFuture<T> task && !Thread.currentThread().isInterrupted()) {
      // This does nothing if another thread has begun it.
      task.run();
    }
    try {
      return result.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StorageException(
          "wait for", location, new InterruptedIOException("the work was cancelled"));
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new StorageException("wait for", location, e);
    }
  }

  /** Keeps the call from beginning. One that has begun runs to its end. */
  public void cancel() {
    result.cancel(false);
  }
}
