package dev.thaw.flink.sink.internal.ingest;

import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.write.files.WritePlan;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** Decides which writer gets which row. */
public final class Shuffles {
  private Shuffles() {}

  public static DataStream<RowData> beforeWriters(
      DataStream<RowData> input, WritePlan plan, RowType rowType, int parallelism) {
    boolean byPartition =
        !plan.spec().isUnpartitioned()
            && "hash"
                .equalsIgnoreCase(plan.properties().get(TableProperty.DISTRIBUTION_MODE.key()));
    if (!plan.schema().hasKey() && !byPartition) {
      return input;
    }
    StreamExecutionEnvironment env = input.getExecutionEnvironment();
    int keyGroups =
        env.getMaxParallelism() > 0
            ? env.getMaxParallelism()
            : KeyGroupRangeAssignment.computeDefaultMaxParallelism(Math.max(1, parallelism));
    // Uses keyBy's partitioner but no keyed stream, which batch mode would sort, losing the order
    // of a key's changes.
    KeyGroupStreamPartitioner<RowData, Integer> partitioner =
        new KeyGroupStreamPartitioner<>(new WriterSelector(plan, rowType, keyGroups), keyGroups);
    return new DataStream<>(
        env, new PartitionTransformation<>(input.getTransformation(), partitioner));
  }
}
