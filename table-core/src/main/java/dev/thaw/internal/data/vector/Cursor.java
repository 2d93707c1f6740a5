package dev.thaw.internal.data.vector;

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

  /** These results, then the other's. Closing it closes both. */
  default Cursor<T> then(Cursor<T> second) {
    Cursor<T> first = this;
    return new Cursor<>() {
      private boolean inSecond;

      @Override
      public @Nullable T next() {
        T result = inSecond ? null : first.next();
        inSecond = result == null;
        return inSecond ? second.next() : result;
      }

      @Override
      public void close() {
        try (second) {
          first.close();
        }
      }
    };
  }
}
