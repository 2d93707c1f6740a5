package dev.thaw.examples.pgbench;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;

/** Undoes what a run has set up, newest first, however it ends: Ctrl-C too. */
final class Cleanup implements AutoCloseable {
  private final Deque<AutoCloseable> steps = new ArrayDeque<>();
  private boolean closed;

  /** Sets something up. */
  interface Step<T> {
    T run() throws IOException;
  }

  Cleanup() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  /** Holds the lock, so that a shutdown cannot slip between starting a thing and noting it. */
  synchronized <T extends AutoCloseable> T open(Step<T> step) throws IOException {
    if (closed) {
      throw new ExampleException("Interrupted.");
    }
    T opened = step.run();
    steps.push(opened);
    return opened;
  }

  @Override
  public synchronized void close() {
    closed = true;
    while (!steps.isEmpty()) {
      try {
        steps.pop().close();
      } catch (Exception e) {
        System.err.println("Could not clean up: " + e);
      }
    }
  }
}
