package dev.thaw.internal.format.parquet.codec;

import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/**
 * A pool of codec contexts, each borrowed for one page. They are costly to create and hold native
 * memory, so there is one per busy thread rather than one per open file.
 */
final class ContextPool<T> {
  private final BlockingQueue<T> idle =
      new ArrayBlockingQueue<>(Runtime.getRuntime().availableProcessors());
  private final Supplier<T> create;
  private final Consumer<T> destroy;

  ContextPool(Supplier<T> create, Consumer<T> destroy) {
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
