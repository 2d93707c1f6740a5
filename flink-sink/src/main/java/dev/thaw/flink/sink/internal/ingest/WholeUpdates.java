package dev.thaw.flink.sink.internal.ingest;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.UnsupportedFeatureException;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.ClassUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Keeps checkpoints from coming between a {@code -U} and its {@code +U}. The first half alone is a
 * delete, and a table with a sequence would then skip the second if that is older.
 */
final class WholeUpdates {
  // How long a source that has nothing after a -U is waited for. That -U then stands alone.
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

  private WholeUpdates() {}

  static void keepUpTo(Transformation<?> last) {
    for (Transformation<?> step : last.getTransitivePredecessors()) {
      if (step instanceof PartitionTransformation<?> shuffle) {
        // An unaligned checkpoint overtakes rows.
        shuffle.getPartitioner().disableUnalignedCheckpoints();
      } else if (step instanceof SourceTransformation<?, ?, ?> source && mayPartUpdates(source)) {
        wrap(source);
      }
    }
  }

  /** Thaw's own source emits both halves in one call. */
  private static boolean mayPartUpdates(SourceTransformation<?, ?, ?> step) {
    Class<?> rows = step.getOutputType().getTypeClass();
    Class<?> source = step.getSource().getClass();
    return (RowData.class.isAssignableFrom(rows) || rows == Row.class)
        && !source.getName().startsWith("dev.thaw.flink.source.")
        && !Proxy.isProxyClass(source);
  }

  private static void wrap(SourceTransformation<?, ?, ?> step) {
    Source<?, ?, ?> source = step.getSource();
    try {
      FieldUtils.writeField(step, "source", proxy(source, new WrappedSource(source)), true);
    } catch (IllegalAccessException | IllegalArgumentException e) {
      throw new UnsupportedFeatureException(
          "Thaw cannot keep updates whole in this version of Flink (" + e + "). Upgrade Thaw.");
    }
  }

  /** Has all the target's interfaces, since Flink tests sources and readers for optional ones. */
  private static Object proxy(Object target, InvocationHandler handler) {
    return Proxy.newProxyInstance(
        Thread.currentThread().getContextClassLoader(),
        ClassUtils.getAllInterfaces(target.getClass()).stream()
            .filter(type -> Modifier.isPublic(type.getModifiers()) && !type.isSealed())
            .toArray(Class<?>[]::new),
        handler);
  }

  private static Object call(Object target, Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw requireNonNull(e.getCause());
    }
  }

  private record WrappedSource(Source<?, ?, ?> source) implements InvocationHandler, Serializable {
    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
      Object result = call(source, method, arguments);
      return result instanceof SourceReader<?, ?> reader
          ? proxy(reader, new WrappedReader<>(reader))
          : result;
    }
  }

  /** A task takes checkpoints only between polls, so a poll that ends in a -U goes on. */
  private static final class WrappedReader<T> implements InvocationHandler {
    private final SourceReader<T, ?> reader;
    private @Nullable WatchedOutput output;
    private boolean inUpdate;

    WrappedReader(SourceReader<T, ?> reader) {
      this.reader = reader;
    }

    @Override
    @SuppressWarnings("unchecked") // The signature of pollNext.
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
      return method.getName().equals("pollNext")
          ? poll((ReaderOutput<T>) arguments[0])
          : call(reader, method, arguments);
    }

    @SuppressWarnings("ReferenceEquality") // Flink passes the same output each time.
    private InputStatus poll(ReaderOutput<T> to) throws Exception {
      if (output == null || output.target != to) {
        output = new WatchedOutput(to, to);
      }
      InputStatus status = reader.pollNext(output);
      long deadline = inUpdate ? System.nanoTime() + LONGEST_WAIT.toNanos() : 0;
      while (inUpdate && status != InputStatus.END_OF_INPUT && awaitMore(status, deadline)) {
        status = reader.pollNext(output);
      }
      inUpdate = false;
      return status;
    }

    private boolean awaitMore(InputStatus status, long deadline) throws Exception {
      long left = deadline - System.nanoTime();
      try {
        if (status == InputStatus.NOTHING_AVAILABLE) {
          reader.isAvailable().get(left, TimeUnit.NANOSECONDS);
        }
        return left > 0;
      } catch (TimeoutException e) {
        return false;
      }
    }

    /** Notes whether the last row was a -U. */
    private final class WatchedOutput implements ReaderOutput<T> {
      private final ReaderOutput<T> main;
      private final SourceOutput<T> target;

      WatchedOutput(ReaderOutput<T> main, SourceOutput<T> target) {
        this.main = main;
        this.target = target;
      }

      private T noted(T row) {
        inUpdate =
            row instanceof RowData data
                ? data.getRowKind() == RowKind.UPDATE_BEFORE
                : row instanceof Row plain && plain.getKind() == RowKind.UPDATE_BEFORE;
        return row;
      }

      @Override
      public void collect(T row) {
        target.collect(noted(row));
      }

      @Override
      public void collect(T row, long timestamp) {
        target.collect(noted(row), timestamp);
      }

      @Override
      public void emitWatermark(Watermark watermark) {
        target.emitWatermark(watermark);
      }

      @Override
      public void markIdle() {
        target.markIdle();
      }

      @Override
      public void markActive() {
        target.markActive();
      }

      @Override
      public SourceOutput<T> createOutputForSplit(String splitId) {
        return new WatchedOutput(main, main.createOutputForSplit(splitId));
      }

      @Override
      public void releaseOutputForSplit(String splitId) {
        main.releaseOutputForSplit(splitId);
      }
    }
  }
}
