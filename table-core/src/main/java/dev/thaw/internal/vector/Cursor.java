package dev.thaw.internal.vector;

import org.jspecify.annotations.Nullable;

/**
 * A pull of results that holds files open until it is closed. What it returns belongs to the
 * caller.
 */
public interface Cursor<T> extends AutoCloseable {
  /** The next result, or null at the end. */
  @Nullable T next();

  @Override
  void close();
}
