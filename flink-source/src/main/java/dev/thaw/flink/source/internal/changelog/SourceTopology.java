package dev.thaw.flink.source.internal.changelog;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.JobObserver;
import dev.thaw.flink.source.internal.downstream.Downstream;
import dev.thaw.flink.source.internal.downstream.JobOperators;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.lineage.DefaultLineageDataset;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.SourceLineageVertex;
import org.apache.flink.streaming.api.transformations.TransformationWithLineage;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.jspecify.annotations.Nullable;

/** Adds the source's operators to a job. */
public final class SourceTopology {
  private record Lineage(Boundedness boundedness, List<LineageDataset> datasets)
      implements SourceLineageVertex {}

  private SourceTopology() {}

  public static DataStream<RowData> add(
      StreamExecutionEnvironment env, SourceSetup setup, @Nullable String uid) {
    Integer parallelism = setup.parallelism();
    // A stream with an end is declared bounded only in streaming mode. In automatic mode that would
    // select batch execution, which reorders rows.
    boolean staysStreaming =
        env.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.STREAMING;
    boolean bounded =
        setup.streaming() == null || (setup.planner().endSnapshotId() != null && staysStreaming);
    TypeInformation<RowData> type = InternalTypeInfo.of(setup.shape().type());
    AtomicReference<Downstream> downstream = new AtomicReference<>(Downstream.NOT_SEEN);
    SingleOutputStreamOperator<RowData> source =
        env.fromSource(
            new LaneSource(
                setup, bounded, downstream, UUID.randomUUID().toString(), new ArrayList<>()),
            WatermarkStrategy.noWatermarks(),
            "Thaw " + setup.loader(),
            type);
    if (parallelism != null) {
      source.setParallelism(parallelism);
    }
    if (uid != null) {
      source.uid(uid);
    }
    SourceSetup.Streaming streaming = setup.streaming();
    if (streaming == null || !(setup.retracts() || streaming.consumerId() != null)) {
      return source;
    }
    // The SQL planner sets no lineage on a source that is wrapped, as this one is below.
    ((TransformationWithLineage<RowData>) source.getTransformation())
        .setLineageVertex(
            new Lineage(
                bounded ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED,
                List.of(new DefaultLineageDataset(setup.loader().toString(), "thaw", Map.of()))));
    DataStream<RowData> rows =
        JobObserver.attach(
            source,
            job -> {
              if (env.getCheckpointConfig().isUnalignedCheckpointsEnabled()
                  && !streaming.hasUnalignedCheckpoints()) {
                throw new InvalidInputException(
                        "Unaligned checkpoints were enabled after the source was added, so it"
                            + " cannot guard the rows that they hold. Enable them before.")
                    .inTable(setup.loader());
              }
              downstream.set(new JobOperators(job).after(source.getTransformation()));
            });
    if (!setup.retracts() || !streaming.hasUnalignedCheckpoints()) {
      return rows;
    }
    SingleOutputStreamOperator<RowData> guarded =
        rows.forward()
            .transform("Rescale guard", type, new RescaleGuard(setup.loader().toString()));
    guarded.getTransformation().setParallelism(rows.getParallelism(), parallelism != null);
    return uid == null ? guarded : guarded.uid(uid + "-rescale-guard");
  }
}
