package dev.thaw.cli.internal.command;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * While it is open, Ctrl-C or a request to terminate interrupts the thread that opened it, and the
 * process ends only after that thread has cleaned up and closed it.
 */
final class ExitGuard implements AutoCloseable {
  private static final long MAX_WAIT_SECONDS = 30;

  private final CountDownLatch closed = new CountDownLatch(1);
  private final Thread worker = Thread.currentThread();

  ExitGuard(boolean ownsProcess) {
    if (ownsProcess) {
      Runtime.getRuntime().addShutdownHook(new Thread(this::stopWorker));
    }
  }

  private void stopWorker() {
    if (closed.getCount() > 0) {
      worker.interrupt();
      try {
        var unused = closed.await(MAX_WAIT_SECONDS, TimeUnit.SECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public void close() {
    closed.countDown();
  }
}
