package dev.thaw.flink.sql.internal.retraction;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ScheduledFuture;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Makes a source's changelog right for consumers that rely on its key, although an update may
 * change that key. It takes one of two places, since adding an operator would change operator ids:
 *
 * <ul>
 *   <li>That of DropUpdateBefore. It then emits upserts: a {@code -U} is dropped if its {@code +U}
 *       has the same key, and otherwise becomes a delete.
 *   <li>That of a Calc, which it then feeds with a full changelog. Flink keeps the {@code -U} rows
 *       for a filter, which separates them from their {@code +U}.
 * </ul>
 *
 * <p>When rows trade keys, as in {@code SET id = id + 1}, one arrives at a key before the former
 * holder has left it. So an arrival waits here, at most until the next checkpoint or watermark. If
 * an equal row leaves meanwhile, the two cancel, which is right both for a row that moves twice and
 * for two equal rows. {@link MovedRows} remembers the arrivals that could not wait, and {@link
 * PartedUpdates} that a {@code +U} after a restore may be an arrival.
 */
@SuppressWarnings("NullAway.Init") // Flink calls initializeState first.
public final class KeyChanges extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData> {
  private static final long serialVersionUID = 1L;
  private static final int MAX_WAITING = 10_000;
  // Another subtask may get the next change of a waiting row. This is Flink's own buffer timeout.
  private static final long PARALLEL_WAIT_MILLIS = 100;

  /** Creates the operator, and the Calc inside it if there is one. */
  public static final class Factory extends AbstractStreamOperatorFactory<RowData>
      implements OneInputStreamOperatorFactory<RowData, RowData> {
    private static final long serialVersionUID = 1L;
    private final SourceColumns columns;
    private final @Nullable AbstractStreamOperatorFactory<RowData> calc;

    public Factory(SourceColumns columns, @Nullable AbstractStreamOperatorFactory<RowData> calc) {
      this.columns = columns;
      this.calc = calc;
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Flink's signature.
    public <T extends StreamOperator<RowData>> T createStreamOperator(
        StreamOperatorParameters<RowData> parameters) {
      if (calc != null) {
        calc.setProcessingTimeService(processingTimeService);
      }
      return (T)
          new KeyChanges(
              parameters, columns, calc == null ? null : calc.createStreamOperator(parameters));
    }

    @Override
    public Class<KeyChanges> getStreamOperatorClass(ClassLoader classes) {
      return KeyChanges.class;
    }
  }

  private final SourceColumns columns;
  private final RowDataSerializer serializer;
  private final transient @Nullable OneInputStreamOperator<RowData, RowData> calc;
  private final transient Map<RowData, StreamRecord<RowData>> waiting = new LinkedHashMap<>();
  private transient MovedRows moved;
  private transient PartedUpdates parted;
  // Whether the next row is the +U of the restored state's only parted update.
  private transient boolean resumesUpdate;
  private transient @Nullable StreamRecord<RowData> before;
  // The key of a -U that a checkpoint has parted from its +U.
  private transient @Nullable RowData keyLeft;
  private transient @Nullable ScheduledFuture<?> timer;

  private KeyChanges(
      StreamOperatorParameters<RowData> parameters,
      SourceColumns columns,
      @Nullable OneInputStreamOperator<RowData, RowData> calc) {
    super(parameters);
    this.columns = columns;
    this.serializer = new RowDataSerializer(columns.type());
    this.calc = calc;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    moved =
        new MovedRows(
            columns, context.getOperatorStateStore(), Runtime.getRuntime().maxMemory() / 8);
    parted = new PartedUpdates(context.getOperatorStateStore());
    resumesUpdate = parted.expected() == 1 && !isParallel();
  }

  private boolean isParallel() {
    return getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks() > 1;
  }

  @Override
  public void open() throws Exception {
    if (calc != null) {
      calc.open();
    }
  }

  @Override
  public void processElement(StreamRecord<RowData> element) throws Exception {
    RowData row = element.getValue();
    RowKind kind = row.getRowKind();
    StreamRecord<RowData> old = before;
    before = null;
    boolean endsUpdate = old != null && kind == RowKind.UPDATE_AFTER;
    boolean keepsKey = old != null && endsUpdate && columns.sameKey(old.getValue(), row);
    boolean alone = old == null && kind == RowKind.UPDATE_AFTER;
    boolean mayEndRestored = alone && keyLeft == null && parted.takeOne();
    boolean changesKey =
        endsUpdate
            ? !keepsKey
            : alone && (keyLeft == null ? resumesUpdate : !keyLeft.equals(columns.keyOf(row)));
    keyLeft = null;
    resumesUpdate = false;
    if (old != null && !keepsKey) {
      leave(old);
    }
    if (kind == RowKind.UPDATE_BEFORE) {
      before = kept(element);
    } else if (changesKey && columns.hasKey()) {
      arrive(kept(element));
    } else if (mayEndRestored) {
      // It may also be a plain upsert. Then it must not wait, since a departure would cancel it.
      release(waiting.remove(columns.keyOf(row)));
      release(element);
    } else {
      if (kind != RowKind.UPDATE_AFTER) {
        releaseAll();
        moved.endStatement();
      } else if (!waiting.isEmpty()) {
        release(waiting.remove(columns.keyOf(row)));
      }
      moved.forget(row);
      if (old != null && keepsKey && calc != null) {
        emit(old);
      }
      emit(element);
    }
  }

  private StreamRecord<RowData> kept(StreamRecord<RowData> element) {
    RowData row = element.getValue();
    return element.copy(getExecutionConfig().isObjectReuseEnabled() ? serializer.copy(row) : row);
  }

  private void arrive(StreamRecord<RowData> arrival) throws Exception {
    RowData key = columns.keyOf(arrival.getValue());
    release(waiting.remove(key));
    if (moved.contains(arrival.getValue())) {
      // The change is a repeat. Its row is in the table, so it must not cancel a departure.
      emit(arrival);
      return;
    }
    if (waiting.size() == MAX_WAITING) {
      release(waiting.remove(waiting.keySet().iterator().next()));
    }
    waiting.put(key, arrival);
    if (timer == null && isParallel()) {
      timer =
          getProcessingTimeService()
              .registerTimer(
                  getProcessingTimeService().getCurrentProcessingTime() + PARALLEL_WAIT_MILLIS,
                  time -> {
                    timer = null;
                    releaseAll();
                  });
    }
  }

  private void leave(StreamRecord<RowData> departure) throws Exception {
    RowData row = departure.getValue();
    moved.noteImage(row);
    StreamRecord<RowData> arrival = waiting.isEmpty() ? null : waiting.remove(columns.keyOf(row));
    if (arrival != null && moved.isImageOf(row, arrival.getValue())) {
      return;
    }
    RowData newcomer = moved.removeNewcomer(row);
    if (calc != null) {
      emit(departure);
      if (newcomer != null) {
        // That deleted the key. The newcomer is retracted too, so that a count stays right.
        emit(departure.copy(as(RowKind.UPDATE_BEFORE, serializer.copy(newcomer))));
        emit(departure.copy(as(RowKind.UPDATE_AFTER, newcomer)));
      }
    } else if (newcomer == null) {
      emit(departure.replace(as(RowKind.DELETE, row)));
    }
    if (arrival != null) {
      emit(arrival);
    }
  }

  private static RowData as(RowKind kind, RowData row) {
    row.setRowKind(kind);
    return row;
  }

  private void release(@Nullable StreamRecord<RowData> arrival) throws Exception {
    if (arrival != null) {
      moved.add(arrival.getValue());
      emit(arrival);
    }
  }

  private void releaseAll() throws Exception {
    if (!waiting.isEmpty()) {
      for (StreamRecord<RowData> arrival : waiting.values()) {
        release(arrival);
      }
      waiting.clear();
    }
  }

  private void emit(StreamRecord<RowData> element) throws Exception {
    if (calc == null) {
      output.collect(element);
    } else {
      calc.processElement(element);
    }
  }

  private void flush() throws Exception {
    StreamRecord<RowData> old = before;
    before = null;
    if (old != null) {
      keyLeft = columns.keyOf(old.getValue());
      leave(old);
    }
    releaseAll();
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    // A watermark may come between the two halves of an update, so the -U goes on waiting.
    releaseAll();
    if (calc == null) {
      super.processWatermark(mark);
    } else {
      calc.processWatermark(mark);
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
    flush();
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    moved.checkpoint();
    parted.checkpoint(keyLeft != null && columns.hasKey());
  }

  @Override
  public void finish() throws Exception {
    flush();
    if (calc != null) {
      calc.finish();
    }
  }

  @Override
  public void close() throws Exception {
    super.close();
    if (calc != null) {
      calc.close();
    }
  }
}
