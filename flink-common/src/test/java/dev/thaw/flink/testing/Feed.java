package dev.thaw.flink.testing;

import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.row.Row;
import dev.thaw.schema.StructType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/**
 * A log of changes that a test appends to and a job reads, from its checkpointed offset, as it
 * would a Kafka topic.
 */
public final class Feed {
  private final StructType type;
  private final List<RowData> log = Collections.synchronizedList(new ArrayList<>());
  private volatile int emitted;
  private volatile boolean ended;

  public Feed(StructType type) {
    this.type = type;
  }

  public Feed add(RowKind kind, Row row) {
    log.add(FlinkRows.toRowData(type, kind, row));
    return this;
  }

  public Feed insert(Object... values) {
    return add(RowKind.INSERT, Row.of(values));
  }

  public Feed end() {
    ended = true;
    return this;
  }

  /** Returns once the next checkpoint is sure to include everything added so far. */
  public void awaitRead(JobClient job) {
    Await.until(job, "its input is read", () -> emitted == log.size());
  }

  public DataStream<RowData> stream(StreamExecutionEnvironment env) {
    emitted = 0;
    // Nullable, so that a test can send what the table must refuse.
    RowType nullable =
        RowType.of(
            FlinkTypes.toFlink(type).getChildren().stream()
                .map(column -> column.copy(true))
                .toArray(LogicalType[]::new));
    return env.addSource(new Reader(Shared.of(this)), InternalTypeInfo.of(nullable)).uid("feed");
  }

  private static final class Reader implements SourceFunction<RowData>, CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    private final Shared<Feed> shared;
    private transient ListState<Integer> stored;
    private int offset;
    private volatile boolean cancelled;

    Reader(Shared<Feed> shared) {
      this.shared = shared;
    }

    @Override
    public void run(SourceContext<RowData> context) throws InterruptedException {
      Feed feed = shared.get();
      while (!cancelled && !(feed.ended && offset == feed.log.size())) {
        if (offset == feed.log.size()) {
          Thread.sleep(2);
        } else {
          synchronized (context.getCheckpointLock()) {
            context.collect(feed.log.get(offset++));
          }
        }
        feed.emitted = offset;
      }
    }

    @Override
    public void cancel() {
      cancelled = true;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      stored =
          context
              .getOperatorStateStore()
              .getListState(new ListStateDescriptor<>("offset", Integer.class));
      stored.get().forEach(restored -> offset = restored);
      shared.get().emitted = offset;
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      stored.update(List.of(offset));
    }
  }
}
