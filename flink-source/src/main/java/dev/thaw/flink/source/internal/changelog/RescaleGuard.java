package dev.thaw.flink.source.internal.changelog;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.FatalFailures;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;

/**
 * Refuses to restore an unaligned checkpoint with another parallelism. Flink may then replay a
 * lane's in-flight rows through another subtask than the lane's own, and newer changes could
 * overtake them.
 */
final class RescaleGuard extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final String tableName;

  RescaleGuard(String tableName) {
    this.tableName = tableName;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    int parallelism = getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
    ListState<Integer> stored =
        context
            .getOperatorStateStore()
            .getUnionListState(new ListStateDescriptor<>("parallelism", IntSerializer.INSTANCE));
    for (int before : stored.get()) {
      if (before != parallelism) {
        throw FatalFailures.forFlink(
            new InvalidInputException(
                    ("The source's parallelism changed from %s to %s across an unaligned"
                            + " checkpoint, which could reorder a key's changes. Restore it with"
                            + " %s, and rescale from a savepoint.")
                        .formatted(before, parallelism, before))
                .inTable(tableName));
      }
    }
    stored.update(List.of(parallelism));
  }

  /** Stores nothing in an aligned checkpoint or a savepoint, which are safe to rescale from. */
  @Override
  public OperatorSnapshotFutures snapshotState(
      long checkpointId, long timestamp, CheckpointOptions options, CheckpointStreamFactory factory)
      throws Exception {
    return options.needsChannelState()
        ? super.snapshotState(checkpointId, timestamp, options, factory)
        : new OperatorSnapshotFutures();
  }

  @Override
  public void processElement(StreamRecord<RowData> element) {
    output.collect(element);
  }
}
