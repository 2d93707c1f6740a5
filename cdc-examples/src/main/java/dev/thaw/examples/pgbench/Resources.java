package dev.thaw.examples.pgbench;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;

/** Closes what a run has opened, newest first, also after Ctrl-C. */
final class Resources implements AutoCloseable {
  private final Deque<AutoCloseable> open = new ArrayDeque<>();
  private boolean closed;

  /** Opens a resource. */
  interface Opener<T> {
    T run() throws IOException;
  }

  Resources() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  /** Holds the lock, so that a shutdown cannot miss a resource that is being opened. */
  synchronized <T extends AutoCloseable> T open(Opener<T> opener) throws IOException {
    if (closed) {
      throw new ExampleException("Interrupted.");
    }
    T opened = opener.run();
    open.push(opened);
    return opened;
  }

  @Override
  public synchronized void close() {
    closed = true;
    while (!open.isEmpty()) {
      try {
        open.pop().close();
      } catch (Exception e) {
        System.err.println("Could not clean up: " + e);
      }
    }
  }
}
