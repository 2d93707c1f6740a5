package dev.thaw.flink.sql.internal.retraction;

import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Turns a changelog into upserts. Where Flink would drop every {@code -U}, this drops only one that
 * is followed by a {@code +U} with the same key, and turns any other into a delete. The output is a
 * valid stream of upserts for whatever else shares this operator.
 */
public final class KeyChanges extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final SourceColumns columns;
  private final RowDataSerializer serializer;
  private transient MovedRows moved;
  private transient @Nullable StreamRecord<RowData> before;

  @SuppressWarnings("NullAway.Init") // Flink calls initializeState first.
  public KeyChanges(SourceColumns columns) {
    this.columns = columns;
    this.serializer = new RowDataSerializer(columns.type());
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    moved = new MovedRows(columns, context.getOperatorStateStore());
  }

  @Override
  public void processElement(StreamRecord<RowData> element) {
    RowData row = element.getValue();
    boolean endsUpdate = before != null && row.getRowKind() == RowKind.UPDATE_AFTER;
    boolean changesKey = before != null && endsUpdate && !columns.sameKey(before.getValue(), row);
    if (endsUpdate && !changesKey) {
      before = null;
    }
    deleteOldKey();
    if (row.getRowKind() == RowKind.UPDATE_BEFORE) {
      before =
          element.copy(getExecutionConfig().isObjectReuseEnabled() ? serializer.copy(row) : row);
      return;
    }
    if (changesKey) {
      moved.add(row);
    } else {
      moved.forget(row);
    }
    output.collect(element);
  }

  private void deleteOldKey() {
    StreamRecord<RowData> old = before;
    before = null;
    if (old != null && !moved.hasReplaced(old.getValue())) {
      old.getValue().setRowKind(RowKind.DELETE);
      output.collect(old);
    }
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    deleteOldKey();
    super.processWatermark(mark);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    deleteOldKey();
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    moved.checkpoint();
  }

  @Override
  public void finish() {
    deleteOldKey();
  }
}
