package dev.thaw.flink.sql.internal.retraction;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.FatalFailures;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.jspecify.annotations.Nullable;

/**
 * The rows that have moved to a key whose former holder may still have to leave it. That departure
 * must not delete the newcomer.
 *
 * <p>Rows trade keys within one UPDATE, and an insert or delete shows that the UPDATE is over. No
 * row is forgotten before that.
 */
final class MovedRows {
  private static final long OVERHEAD_BYTES = 250;

  private record Moved(BinaryRowData row, long statement) {
    long bytes() {
      return row.getSizeInBytes() + OVERHEAD_BYTES;
    }
  }

  private final SourceColumns columns;
  private final OperatorStateStore store;
  private final long maxBytes;
  private final RowDataSerializer rows;
  private final ListStateDescriptor<RowData> state;
  // Oldest first.
  private final Map<RowData, Moved> byKey = new LinkedHashMap<>();
  private long bytes;
  private long statement;
  private long statementAtCheckpoint;
  private boolean addedSinceCheckpoint;

  MovedRows(SourceColumns columns, OperatorStateStore store, long maxBytes) throws Exception {
    this.columns = columns;
    this.store = store;
    this.maxBytes = maxBytes;
    this.rows = new RowDataSerializer(columns.type());
    this.state = new ListStateDescriptor<>("thaw-moved-rows", rows);
    if (hasState()) {
      store.getUnionListState(state).get().forEach(this::put);
    }
  }

  void add(RowData row) {
    put(row);
    while (bytes > maxBytes) {
      Moved oldest = byKey.values().iterator().next();
      if (oldest.statement() == statement) {
        throw FatalFailures.forFlink(
            new InvalidInputException(
                "The input has changed the keys of "
                    + byKey.size()
                    + " rows at once. They may be trading keys, and the job has no memory to keep"
                    + " track of more. Give the TaskManagers more heap, or declare the input"
                    + " without a PRIMARY KEY, so that Flink's state backend holds the rows."));
      }
      remove(oldest.row());
    }
  }

  private void put(RowData row) {
    remove(row);
    Moved moved = new Moved(rows.toBinaryRow(row).copy(), statement);
    byKey.put(columns.keyOf(row), moved);
    bytes += moved.bytes();
    addedSinceCheckpoint = true;
  }

  boolean contains(RowData row) {
    Moved moved = byKey.isEmpty() ? null : byKey.get(columns.keyOf(row));
    return moved != null && columns.describes(row, moved.row());
  }

  /** For an ordinary change, after which the row's key has one holder again. */
  void forget(RowData row) {
    remove(row);
  }

  /** The other row that has moved to the key which this one is leaving, if any. */
  @Nullable RowData removeNewcomer(RowData leaving) {
    Moved moved = remove(leaving);
    return moved == null || columns.describes(leaving, moved.row()) ? null : moved.row();
  }

  private @Nullable Moved remove(RowData row) {
    Moved moved = byKey.isEmpty() ? null : byKey.remove(columns.keyOf(row));
    bytes -= moved == null ? 0 : moved.bytes();
    return moved;
  }

  void endStatement() {
    statement++;
  }

  void checkpoint() throws Exception {
    if (statement != statementAtCheckpoint && !addedSinceCheckpoint) {
      byKey.clear();
      bytes = 0;
    }
    addedSinceCheckpoint = false;
    statementAtCheckpoint = statement;
    // The operator has no uid, so needless state would tie a savepoint to the query's exact shape.
    if (!byKey.isEmpty() || hasState()) {
      store
          .getUnionListState(state)
          .update(byKey.values().stream().<RowData>map(Moved::row).toList());
    }
  }

  private boolean hasState() {
    return store.getRegisteredStateNames().contains(state.getName());
  }
}
