package dev.thaw.cli.internal.resume;

import dev.thaw.error.UnsupportedFeatureException;
import java.util.List;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.functions.source.datagen.DataGenerator;
import org.apache.flink.streaming.api.functions.source.datagen.DataGeneratorSource;
import org.apache.flink.streaming.api.functions.source.legacy.InputFormatSourceFunction;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamSource;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.operators.values.ValuesInputFormat;

/**
 * Makes Flink's built-in sources keep their count of rows in checkpoints. Without it, a restored
 * {@code VALUES} repeats its rows, and {@code datagen} counts its {@code number-of-rows} from 0.
 */
final class CountedSources {
  private CountedSources() {}

  static void addTo(StreamGraph graph) {
    for (StreamNode node : graph.getStreamNodes()) {
      if (node.getOperatorFactory() instanceof SimpleOperatorFactory<?> old
          && old.getOperator() instanceof StreamSource<?, ?> source) {
        SimpleOperatorFactory<?> counting =
            SimpleOperatorFactory.of(counted(source, node.getOperatorName()));
        counting.setChainingStrategy(old.getChainingStrategy());
        node.setOperatorFactory(counting);
      }
    }
  }

  private static StreamSource<?, ?> counted(StreamSource<?, ?> source, String name) {
    if (source.getUserFunction() instanceof DataGeneratorSource<?> generator) {
      try {
        return new StreamSource<>(new Generator<>(generator), source.emitsProgressiveWatermarks());
      } catch (IllegalAccessException e) {
        throw new IllegalStateException(e);
      }
    } else if (source.getUserFunction() instanceof InputFormatSourceFunction<?> function) {
      if ((Object) function.getFormat() instanceof ValuesInputFormat values) {
        return new StreamSource<>(new Values(values), source.emitsProgressiveWatermarks());
      }
      throw new UnsupportedFeatureException(
          ("'%s' keeps no position in checkpoints, so a stream that goes on would read its rows"
                  + " again. Copy them into a table first, and read that.")
              .formatted(name));
    }
    return source;
  }

  private static ListState<Long> countIn(FunctionInitializationContext context) throws Exception {
    return context
        .getOperatorStateStore()
        .getListState(new ListStateDescriptor<>("thaw-emitted-rows", Types.LONG));
  }

  private static final class Values extends InputFormatSourceFunction<RowData>
      implements CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    private transient ListState<Long> stored;
    private transient long emitted;

    @SuppressWarnings("NullAway.Init") // Flink calls initializeState first.
    Values(ValuesInputFormat format) {
      super(format, format.getProducedType());
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      stored = countIn(context);
      stored.get().forEach(count -> emitted += count);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      stored.update(List.of(emitted));
    }

    @Override
    public void run(SourceFunction.SourceContext<RowData> output) throws Exception {
      super.run(
          new SourceFunction.SourceContext<>() {
            private long read;

            @Override
            public void collect(RowData row) {
              synchronized (getCheckpointLock()) {
                if (++read > emitted) {
                  emitted = read;
                  output.collect(row);
                }
              }
            }

            @Override
            public void collectWithTimestamp(RowData row, long timestamp) {
              throw new UnsupportedOperationException("An input format has no timestamps");
            }

            @Override
            public void emitWatermark(Watermark mark) {
              output.emitWatermark(mark);
            }

            @Override
            public void markAsTemporarilyIdle() {
              output.markAsTemporarilyIdle();
            }

            @Override
            public Object getCheckpointLock() {
              return output.getCheckpointLock();
            }

            @Override
            public void close() {
              output.close();
            }
          });
    }
  }

  /** Flink's class keeps its settings and its count in private fields. */
  private static final class Generator<T> extends DataGeneratorSource<T> {
    private static final long serialVersionUID = 1L;
    private static final String COUNT = "outputSoFar";

    private transient ListState<Long> stored;

    @SuppressWarnings({"unchecked", "NullAway.Init"}) // Flink calls initializeState first.
    Generator(DataGeneratorSource<T> original) throws IllegalAccessException {
      super(
          (DataGenerator<T>) FieldUtils.readField(original, "generator", true),
          (Long) FieldUtils.readField(original, "rowsPerSecond", true),
          (Long) FieldUtils.readField(original, "numberOfRows", true));
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      super.initializeState(context);
      stored = countIn(context);
      for (Long count : stored.get()) {
        FieldUtils.writeField(this, COUNT, count.intValue(), true);
      }
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      super.snapshotState(context);
      stored.update(List.of(((Number) FieldUtils.readField(this, COUNT, true)).longValue()));
    }
  }
}
