package dev.thaw.flink.sink.internal.ingest;

import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.flink.common.internal.row.RowDataAppender;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.internal.write.flush.WriterAssigner;
import dev.thaw.internal.write.merge.MergeRules;
import java.util.Arrays;
import java.util.function.ToIntFunction;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Gives each row a Flink key that follows from its primary key or, without one, its partition.
 *
 * <p>The keys are chosen so that key groups ascend with Thaw's hash. Each writer then gets one
 * range of slices, and a lane can skip the other writers' files. Should the job have another number
 * of key groups, only that saving is lost.
 */
public final class WriterSelector implements KeySelector<RowData, Integer> {
  private static final long serialVersionUID = 1L;

  private final WritePlan plan;
  private final int[] positions;
  private final RowDataAppender appender;
  private final int[] keyOfGroup;
  private transient @Nullable ToIntFunction<RowData> groupOf;

  private WriterSelector(WritePlan plan, RowType rowType, int keyGroups) {
    WriterAssigner assigner = new WriterAssigner(plan.schema(), plan.spec());
    this.plan = plan;
    this.positions = assigner.positions();
    this.appender =
        RowDataAppender.of(
            new RowType(Arrays.stream(positions).mapToObj(rowType.getFields()::get).toList()),
            assigner.columns());
    this.keyOfGroup = keysByGroup(keyGroups);
  }

  /** Sends each key, or with hash distribution each partition, to one writer. */
  public static DataStream<RowData> shuffle(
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
    Transformation<RowData> shuffle =
        new PartitionTransformation<>(input.getTransformation(), partitioner);
    MergeRules rules = MergeRules.of(plan.schema(), plan.properties());
    if (rules != null && rules.needsWholeUpdates()) {
      WholeUpdates.keepUpTo(shuffle);
    }
    return new DataStream<>(env, shuffle);
  }

  private static int[] keysByGroup(int keyGroups) {
    int[] keys = new int[keyGroups];
    for (int key = 1, missing = keyGroups; missing > 0; key++) {
      int group = KeyGroupRangeAssignment.computeKeyGroupForKeyHash(key, keyGroups);
      if (keys[group] == 0) {
        keys[group] = key;
        missing--;
      }
    }
    return keys;
  }

  @Override
  public Integer getKey(RowData row) {
    if (groupOf == null) {
      groupOf = newGroupFunction();
    }
    try {
      return keyOfGroup[groupOf.applyAsInt(row)];
    } catch (ThawException e) {
      throw FatalFailures.forFlink(e.inTable(plan.tableName()));
    }
  }

  private ToIntFunction<RowData> newGroupFunction() {
    WriterAssigner assigner = new WriterAssigner(plan.schema(), plan.spec());
    ProjectedRowData projected = ProjectedRowData.from(positions);
    ChangeWriter.RowSource<RowData> source = appender::append;
    return row -> assigner.assign(projected.replaceRow(row), source, keyOfGroup.length);
  }
}
