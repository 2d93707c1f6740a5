package dev.thaw.flink.sql.internal.retraction;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.row.Row;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.runtime.generated.GeneratedRecordEqualiser;
import org.apache.flink.table.runtime.generated.RecordEqualiser;
import org.apache.flink.types.RowKind;

/**
 * Turns changes that may be out of order into upserts by the table's key. It keeps each key's rows
 * that are not retracted yet, and the table gets the newest. Flink's SinkUpsertMaterializer does
 * the same, in the same state, but ignores a retraction that matches none of those rows. Here:
 *
 * <ul>
 *   <li>If the key has no rows, the retraction is for a row of an earlier job, and deletes it.
 *   <li>Otherwise it may be a late retraction of such a row. Or it is for the job's own row and
 *       differs from it, since it holds only the key or a value such as {@code NOW()}. Where that
 *       decides whether the key stays, the table is asked before the next checkpoint.
 * </ul>
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
public final class Materializer extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData> {
  private static final long serialVersionUID = 1L;
  private static final int MAX_KEYS_PER_LOOKUP = 10_000;

  /**
   * What Flink's own operator was told about the input.
   *
   * @param identity the columns that tell its rows apart; empty for all
   * @param equaliser compares those columns
   */
  public record Input(
      TypeSerializer<RowData> serializer,
      int[] identity,
      GeneratedRecordEqualiser equaliser,
      StateTtlConfig timeToLive)
      implements Serializable {}

  private final Input input;
  private final boolean inOrder;
  private final boolean normalized;
  private final StoredRows table;
  private transient boolean skipsKeylessDeletes;
  private transient RecordEqualiser equaliser;
  private transient ValueState<List<RowData>> liveRows;
  private transient ValueState<RowData> unmatched;
  private transient Set<Object> keysToLookUp;

  /**
   * @param inOrder whether the changes come as their source gave them, with no join or aggregate
   *     between
   * @param normalized whether the changes may include {@link UnseenDeletes}
   */
  public Materializer(Input input, boolean inOrder, boolean normalized, StoredRows table) {
    this.normalized = normalized;
    this.input = input;
    this.inOrder = inOrder;
    this.table = table;
  }

  @Override
  public void initializeState(StateInitializationContext context) {
    // If the job has seen all of the table's rows, an unknown key is not in the table.
    skipsKeylessDeletes =
        normalized && (context.getRestoredCheckpointId().isPresent() || !table.hadRows());
  }

  @Override
  public void open() {
    equaliser = input.equaliser().newInstance(getUserCodeClassloader());
    liveRows = state("values", new ListSerializer<>(input.serializer()));
    unmatched = state("thaw-unmatched-retraction", input.serializer());
    keysToLookUp = new LinkedHashSet<>();
  }

  private <T> ValueState<T> state(String name, TypeSerializer<T> serializer) {
    ValueStateDescriptor<T> descriptor = new ValueStateDescriptor<>(name, serializer);
    if (input.timeToLive().isEnabled()) {
      descriptor.enableTimeToLive(input.timeToLive());
    }
    return getRuntimeContext().getState(descriptor);
  }

  @Override
  public void processElement(StreamRecord<RowData> element) throws IOException {
    RowData row = element.getValue();
    List<RowData> rows = liveRows.value();
    if (rows == null) {
      rows = new ArrayList<>(2);
    }
    if (row.getRowKind() == RowKind.INSERT || row.getRowKind() == RowKind.UPDATE_AFTER) {
      add(row, rows);
    } else if (!rows.isEmpty()) {
      retract(row, rows);
    } else if (!(skipsKeylessDeletes && table.lacksKey(row))) {
      emit(RowKind.DELETE, row);
    }
  }

  private void add(RowData row, List<RowData> rows) throws IOException {
    RowKind kind = row.getRowKind();
    int index = input.identity().length > 0 || mayRepeat(kind, rows) ? indexOf(row, rows) : -1;
    if (index >= 0 && input.identity().length > 0) {
      rows.remove(index);
    } else if (index >= 0 && rows.get(index).getRowKind() == RowKind.UPDATE_AFTER) {
      rows.remove(index);
      unmatched.clear();
    }
    row.setRowKind(kind);
    rows.add(row);
    liveRows.update(rows);
    emit(RowKind.UPDATE_AFTER, row);
  }

  /**
   * An update whose old row is unknown, and whose new row an update has written already, has been
   * delivered twice. Counting it again would leave a row after its delete.
   */
  private boolean mayRepeat(RowKind kind, List<RowData> rows) throws IOException {
    return inOrder && kind == RowKind.UPDATE_AFTER && !rows.isEmpty() && unmatched.value() != null;
  }

  private void retract(RowData row, List<RowData> rows) throws IOException {
    int index = indexOf(row, rows);
    if (index == 0) {
      unmatched.clear();
      remove(index, rows);
    } else if (index > 0) {
      remove(index, rows);
      // The oldest row may now be the only one, though an earlier retraction was meant for it.
      if (unmatched.value() != null) {
        decideBeforeCheckpoint();
      }
    } else if (input.identity().length == 0) {
      // Only one retraction can be for the earlier job's row, so the other was for the oldest here.
      if (unmatched.value() != null && rows.size() > 1) {
        remove(0, rows);
      }
      unmatched.update(row);
      decideBeforeCheckpoint();
    }
  }

  private void decideBeforeCheckpoint() throws IOException {
    keysToLookUp.add(getCurrentKey());
    if (keysToLookUp.size() == MAX_KEYS_PER_LOOKUP) {
      decide();
    }
  }

  private void remove(int index, List<RowData> rows) throws IOException {
    RowData removed = rows.remove(index);
    if (rows.isEmpty()) {
      liveRows.clear();
      emit(RowKind.DELETE, removed);
      return;
    }
    liveRows.update(rows);
    if (index == rows.size()) {
      emit(RowKind.UPDATE_AFTER, rows.get(index - 1));
    }
  }

  private int indexOf(RowData wanted, List<RowData> rows) {
    for (int i = 0; i < rows.size(); i++) {
      // The equaliser compares kinds too.
      wanted.setRowKind(rows.get(i).getRowKind());
      if (equaliser.equals(identityOf(wanted), identityOf(rows.get(i)))) {
        return i;
      }
    }
    return -1;
  }

  private RowData identityOf(RowData row) {
    return input.identity().length == 0
        ? row
        : ProjectedRowData.from(input.identity()).replaceRow(row);
  }

  private void emit(RowKind kind, RowData row) {
    // The heap backend keeps this object, and its kind tells how the row came.
    RowKind own = row.getRowKind();
    row.setRowKind(kind);
    output.collect(new StreamRecord<>(row));
    row.setRowKind(own);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws IOException {
    decide();
  }

  @Override
  public void finish() throws IOException {
    decide();
  }

  /** Looks up the keys that have one row and a retraction that does not match it. */
  private void decide() throws IOException {
    try {
      Map<Object, Row> retractions = new LinkedHashMap<>();
      for (Object key : keysToLookUp) {
        setCurrentKey(key);
        List<RowData> rows = liveRows.value();
        if (unmatched.value() != null && rows != null && rows.size() == 1) {
          retractions.put(key, table.asStored(unmatched.value()));
        }
      }
      keysToLookUp.clear();
      if (!retractions.isEmpty()) {
        decide(retractions);
      }
    } catch (ThawException e) {
      throw FatalFailures.forFlink(e.inTable(table.tableName()));
    }
  }

  private void decide(Map<Object, Row> retractions) throws IOException {
    List<Row> wanted = List.copyOf(retractions.values());
    Map<List<Object>, Row> atStart = table.hadRows() ? table.find(wanted, true) : Map.of();
    Map<List<Object>, Row> current = table.find(wanted, false);
    for (Map.Entry<Object, Row> entry : retractions.entrySet()) {
      setCurrentKey(entry.getKey());
      unmatched.clear();
      Row retraction = entry.getValue();
      List<Object> key = table.keyOf(retraction);
      List<RowData> rows = liveRows.value();
      if (rows == null
          || retraction.equals(atStart.get(key))
          || retraction.equals(current.get(key))) {
        continue;
      }
      if (!inOrder
          && atStart.containsKey(key)
          && atStart.get(key).equals(current.get(key))
          && !table.asStored(rows.get(0)).equals(current.get(key))) {
        throw new InvalidInputException(
            "The query retracts a row with the key "
                + key
                + " that is neither the one it has just written nor the one that the table held"
                + " before, so it is unclear which should go. Declare a PRIMARY KEY on each input"
                + " and select those columns, or empty the table and run the query from its"
                + " start.");
      }
      remove(0, rows);
    }
  }
}
