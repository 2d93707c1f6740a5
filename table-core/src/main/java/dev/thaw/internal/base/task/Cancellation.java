package dev.thaw.internal.base.task;

import java.util.concurrent.CancellationException;

/** Lets long work end when its thread is interrupted. */
public final class Cancellation {
  private Cancellation() {}

  public static void check() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("The work was cancelled.");
    }
  }
}
