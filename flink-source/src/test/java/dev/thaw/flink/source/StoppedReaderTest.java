package dev.thaw.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import dev.thaw.table.Table;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.apache.flink.api.connector.source.ReaderInfo;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.junit.jupiter.api.Test;

/**
 * An event that reaches a reader just after a savepoint has stopped it fails the job. That moment
 * is too short to hit on a cluster, so this test makes Flink's calls itself.
 */
class StoppedReaderTest extends SourceTestBase {
  @Test
  void getsNoEventAfterACheckpointUntilFlinkPollsItAgain() throws Exception {
    Table table = tables.keyless("t", "");
    SourceTransformation<?, ?, ?> source =
        (SourceTransformation<?, ?, ?>)
            stream(table)
                .option("append-only", "true")
                .build(StreamExecutionEnvironment.getExecutionEnvironment())
                .getTransformation();

    try (Connected<?, ?> job = new Connected<>(source.getSource())) {
      job.checkpoint(1);
      job.received.clear();
      insert(table, Row.of(1L, "a", 100));
      job.pollTable();
      assertThat(job.received).isEmpty();

      job.pollReader();
      assertThat(job.received).singleElement().asString().startsWith("Step");
    }
  }

  /** An enumerator and its one reader. */
  @SuppressWarnings("unchecked") // A proxy's arguments have no types.
  private static final class Connected<S extends SourceSplit, E> implements AutoCloseable {
    final List<SourceEvent> received = new ArrayList<>();
    private final Queue<Runnable> underWay = new ArrayDeque<>();
    private final SplitEnumerator<S, E> enumerator;
    private final SourceReader<?, S> reader;
    private Callable<?> poll;
    private BiConsumer<Object, Throwable> polled;

    Connected(Source<?, S, E> source) throws Exception {
      enumerator =
          source.createEnumerator(proxy(SplitEnumeratorContext.class, this::forEnumerator));
      reader = source.createReader(proxy(SourceReaderContext.class, this::forReader));
      enumerator.start();
      reader.start();
      enumerator.addReader(0);
      deliver();
    }

    private static <T> T proxy(Class<T> type, BiFunction<String, Object[], Object> answer) {
      return type.cast(
          Proxy.newProxyInstance(
              type.getClassLoader(),
              new Class<?>[] {type},
              (proxy, method, arguments) -> answer.apply(method.getName(), arguments)));
    }

    private Object forEnumerator(String call, Object[] arguments) {
      return switch (call) {
        case "metricGroup" -> UnregisteredMetricsGroup.createSplitEnumeratorMetricGroup();
        case "currentParallelism" -> 1;
        case "registeredReaders" -> Map.of(0, new ReaderInfo(0, "here"));
        case "registeredReadersOfAttempts" -> Map.of();
        case "callAsync" -> {
          poll = (Callable<?>) arguments[0];
          polled = (BiConsumer<Object, Throwable>) arguments[1];
          yield null;
        }
        case "assignSplit" -> underWay.add(() -> reader.addSplits(List.of((S) arguments[0])));
        case "sendEventToSourceReader" -> {
          received.add((SourceEvent) arguments[1]);
          yield underWay.add(() -> reader.handleSourceEvents((SourceEvent) arguments[1]));
        }
        default -> throw new UnsupportedOperationException(call);
      };
    }

    private Object forReader(String call, Object[] arguments) {
      return switch (call) {
        case "metricGroup" -> UnregisteredMetricsGroup.createSourceReaderMetricGroup();
        case "currentParallelism" -> 1;
        case "sendSourceEventToCoordinator" ->
            underWay.add(() -> enumerator.handleSourceEvent(0, (SourceEvent) arguments[0]));
        default -> throw new UnsupportedOperationException(call);
      };
    }

    void checkpoint(long id) throws Exception {
      enumerator.snapshotState(id);
      reader.snapshotState(id);
      deliver();
      enumerator.notifyCheckpointComplete(id);
      deliver();
    }

    void pollTable() throws Exception {
      polled.accept(poll.call(), null);
      deliver();
    }

    /** The reader has no step yet, so it needs no output. */
    void pollReader() throws Exception {
      assertThat(reader.isAvailable()).isDone();
      reader.pollNext(null);
      deliver();
    }

    private void deliver() {
      while (!underWay.isEmpty()) {
        underWay.remove().run();
      }
    }

    @Override
    public void close() throws Exception {
      enumerator.close();
      reader.close();
    }
  }
}
