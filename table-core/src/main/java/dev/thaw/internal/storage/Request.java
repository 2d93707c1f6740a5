package dev.thaw.internal.storage;

import dev.thaw.error.StorageException;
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
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A call to storage that runs beside its caller, on the executor that the storage names. A thread
 * that waits for a request which has not begun runs it itself. So a request may wait for others,
 * and a busy executor makes no caller slower than it would be alone.
 */
public final class Request<T> {
  /** The most requests that one caller has under way, and the threads that all callers share. */
  public static final int AT_ONCE = 64;

  private final String location;
  private final Future<T> result;

  private Request(String location, Future<T> result) {
    this.location = location;
    this.result = result;
  }

  /** The executor of Thaw's own storages. Its threads end when they are idle. */
  public static ExecutorService sharedThreads() {
    return Threads.SHARED;
  }

  /** Without an executor for the location, the call is made at once, and its failure thrown. */
  public static <T> Request<T> start(Storage storage, String location, Supplier<T> call) {
    ExecutorService executor = storage.executorFor(location);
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

  private static final class Threads {
    static final ExecutorService SHARED = create();

    private static ExecutorService create() {
      ThreadPoolExecutor pool =
          new ThreadPoolExecutor(
              AT_ONCE, AT_ONCE, 5, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Threads::thread);
      pool.allowCoreThreadTimeOut(true);
      return pool;
    }

    private static Thread thread(Runnable work) {
      Thread thread = new Thread(null, work, "Thaw storage request", 0, false);
      thread.setContextClassLoader(Request.class.getClassLoader());
      thread.setDaemon(true);
      return thread;
    }
  }
}
