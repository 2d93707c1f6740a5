package dev.thaw.flink.source;

import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.FlinkRows;
import dev.thaw.flink.testing.OrderTables;
import dev.thaw.flink.testing.Shared;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.StructType;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Replay;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.legacy.SinkFunction;
import org.apache.flink.table.data.RowData;

/**
 * What a stream has emitted, in order of arrival at one subtask. A restore takes it back to the
 * checkpoint.
 */
final class Collected {
  private final StructType type;
  private final List<Change> changes = new ArrayList<>();
  private final List<Long> watermarks = new CopyOnWriteArrayList<>();
  private final AtomicInteger lateRows = new AtomicInteger();
  private volatile int slowUntil;

  Collected() {
    this(OrderTables.COLUMNS);
  }

  Collected(StructType type) {
    this.type = type;
  }

  /**
   * Holds the stream back until this many changes are in, so that checkpoints fall inside
   * snapshots.
   */
  Collected slowUntil(int count) {
    slowUntil = count;
    return this;
  }

  void from(DataStream<RowData> stream) {
    from(stream, "collected");
  }

  void from(DataStream<RowData> stream, String uid) {
    stream.global().addSink(new Collector(Shared.of(this))).uid(uid).setParallelism(1);
  }

  synchronized List<Change> changes() {
    return List.copyOf(changes);
  }

  List<String> texts() {
    return changes().stream().map(Change::toString).toList();
  }

  List<Long> watermarks() {
    return watermarks;
  }

  int lateRows() {
    return lateRows.get();
  }

  Map<Row, Long> replayed() {
    return Replay.counts(Replay.byFirstColumn().applyAll(changes()).rows());
  }

  void awaitCount(JobClient job, int count) {
    Await.until(job, count + " changes are out", () -> changes().size() >= count);
  }

  void awaitRowsOf(JobClient job, Table table) {
    Map<Row, Long> expected = Replay.counts(Judge.rows(table));
    Await.until(job, "the changelog has caught up", () -> replayed().equals(expected));
  }

  private static final class Collector implements SinkFunction<RowData>, CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    private final Shared<Collected> shared;
    private transient ListState<Integer> stored;

    Collector(Shared<Collected> shared) {
      this.shared = shared;
    }

    @Override
    public void invoke(RowData row, Context context) {
      Collected collected = shared.get();
      if (context.timestamp() != null && context.timestamp() <= context.currentWatermark()) {
        collected.lateRows.incrementAndGet();
      }
      int count;
      synchronized (collected) {
        collected.changes.add(
            new Change(
                ChangeKind.valueOf(row.getRowKind().name()),
                FlinkRows.fromRowData(collected.type, row)));
        count = collected.changes.size();
      }
      if (count < collected.slowUntil) {
        LockSupport.parkNanos(50_000);
      }
    }

    @Override
    public void writeWatermark(Watermark watermark) {
      shared.get().watermarks.add(watermark.getTimestamp());
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      stored =
          context
              .getOperatorStateStore()
              .getListState(new ListStateDescriptor<>("count", Integer.class));
      int count = 0;
      for (int restored : stored.get()) {
        count = restored;
      }
      synchronized (shared.get()) {
        shared.get().changes.subList(count, shared.get().changes.size()).clear();
      }
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      stored.update(List.of(shared.get().changes().size()));
    }
  }
}
