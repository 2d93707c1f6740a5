package dev.thaw.internal.format.parquet.codec;

import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/**
 * Codec contexts, lent for one page at a time. They are costly to make and hold native memory, so
 * their number follows the busy threads and not the open files.
 */
final class Pool<T> {
  private final BlockingQueue<T> idle =
      new ArrayBlockingQueue<>(Runtime.getRuntime().availableProcessors());
  private final Supplier<T> create;
  private final Consumer<T> destroy;

  Pool(Supplier<T> create, Consumer<T> destroy) {
    this.create = create;
    this.destroy = destroy;
  }

  int apply(ToIntFunction<T> work) {
    T context = Objects.requireNonNullElseGet(idle.poll(), create);
    boolean kept = false;
    try {
      int result = work.applyAsInt(context);
      kept = idle.offer(context);
      return result;
    } finally {
      if (!kept) {
        destroy.accept(context);
      }
    }
  }
}
