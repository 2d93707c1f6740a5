package dev.thaw.testing;

import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.TimeUnit;

/** The base of executors that have no thread, so that a test decides when each request runs. */
public abstract class SameThread extends AbstractExecutorService {
  /** Leaves each request to whoever waits for it, so none runs earlier than it must. */
  public static final SameThread LATE =
      new SameThread() {
        @Override
        public void execute(Runnable request) {}
      };

  @Override
  public void shutdown() {}

  @Override
  public List<Runnable> shutdownNow() {
    return List.of();
  }

  @Override
  public boolean isShutdown() {
    return false;
  }

  @Override
  public boolean isTerminated() {
    return false;
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) {
    return false;
  }
}
