package dev.thaw.internal.data.vector;

import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An iterator that keeps files open until it is closed. The caller owns each result. */
public interface Cursor<T> extends AutoCloseable {
  /** The next result, or null at the end. */
  @Nullable T next();

  @Override
  void close();

  /** Passes on every result, and then closes the cursor. */
  default void drain(Consumer<T> action) {
    try (Cursor<T> results = this) {
      for (T result = results.next(); result != null; result = results.next()) {
        action.accept(result);
      }
    }
  }

  static <T> Cursor<T> of(Supplier<@Nullable T> next, Runnable close) {
    return new Cursor<>() {
      @Override
      public @Nullable T next() {
        return next.get();
      }

      @Override
      public void close() {
        close.run();
      }
    };
  }

  /** Reads cursors one after another. Each is opened when needed, and null ends the series. */
  static <T> Cursor<T> concat(Supplier<@Nullable Cursor<T>> openNext) {
    return new Cursor<>() {
      private @Nullable Cursor<T> current;

      @Override
      public @Nullable T next() {
        T result = current == null ? null : current.next();
        while (result == null) {
          close();
          current = openNext.get();
          if (current == null) {
            break;
          }
          result = current.next();
        }
        return result;
      }

      @Override
      public void close() {
        try (Cursor<T> open = current) {
          current = null;
        }
      }
    };
  }

  /** These results, then the other's. Closing the new cursor closes both. */
  default Cursor<T> then(Cursor<T> second) {
    Iterator<Cursor<T>> parts = List.of(this, second).iterator();
    Cursor<T> both = concat(() -> parts.hasNext() ? parts.next() : null);
    return of(
        both::next,
        () -> {
          try (both) {
            parts.forEachRemaining(Cursor::close);
          }
        });
  }

  /** Converts each result, and skips those for which the function returns null. */
  default <R> Cursor<R> map(Function<T, @Nullable R> function) {
    return of(
        () -> {
          R mapped = null;
          for (T result; mapped == null && (result = next()) != null; ) {
            mapped = function.apply(result);
          }
          return mapped;
        },
        this::close);
  }
}
