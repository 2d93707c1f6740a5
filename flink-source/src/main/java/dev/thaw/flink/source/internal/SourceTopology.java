package dev.thaw.flink.source.internal;

import dev.thaw.internal.lane.LaneLayout;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.jspecify.annotations.Nullable;

/** Adds the source's operators to a job. */
public final class SourceTopology {
  private SourceTopology() {}

  public static DataStream<RowData> add(
      StreamExecutionEnvironment env,
      SourceSetup setup,
      @Nullable Integer parallelism,
      @Nullable String uid) {
    // A stream that ends is called bounded only where that cannot tip the job into batch mode,
    // which reorders rows.
    boolean staysStreaming =
        env.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.STREAMING;
    boolean bounded =
        setup.following() == null || (setup.route().endSnapshotId() != null && staysStreaming);
    TypeInformation<RowData> type = InternalTypeInfo.of(setup.shape().type());
    SingleOutputStreamOperator<RowData> rows =
        env.fromSource(
            new LaneSource(setup, bounded),
            WatermarkStrategy.noWatermarks(),
            "Thaw " + setup.loader(),
            type);
    if (parallelism != null) {
      rows.setParallelism(parallelism);
    }
    if (uid != null) {
      rows.uid(uid);
    }
    boolean ordered = setup.kind() == LaneLayout.Kind.KEYED || setup.kind() == LaneLayout.Kind.ROWS;
    if (!ordered || !env.getCheckpointConfig().isUnalignedCheckpointsEnabled()) {
      return rows;
    }
    SingleOutputStreamOperator<RowData> guarded =
        rows.forward()
            .transform("Rescale guard", type, new RescaleGuard(setup.loader().toString()));
    guarded.getTransformation().setParallelism(rows.getParallelism(), parallelism != null);
    return uid == null ? guarded : guarded.uid(uid + "-rescale-guard");
  }
}
