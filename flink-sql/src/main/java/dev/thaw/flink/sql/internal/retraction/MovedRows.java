package dev.thaw.flink.sql.internal.retraction;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.FatalFailures;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * The rows whose key has just changed. Another row may still have that key, and lose it later in
 * the same UPDATE. That later change must not delete the moved row, the <i>newcomer</i>.
 *
 * <p>Rows trade keys within one UPDATE, and an insert or delete shows that the UPDATE is over. No
 * row is forgotten before that.
 *
 * <p>After a restore any subtask may read the source, so each gets the state of all. A row's kind
 * in that state says what it is: {@code +I} a moved row, {@code -D} a restored one that some
 * subtask has forgotten since, and {@code -U} a before-image with more than its key.
 */
final class MovedRows {
  private static final long OVERHEAD_BYTES = 250;

  record Moved(BinaryRowData row, long statement) {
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
  private final List<RowData> restored;
  private @Nullable RowData wholeImage;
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
    List<RowData> forgotten = new ArrayList<>();
    for (RowData row : hasState() ? store.getUnionListState(state).get() : List.<RowData>of()) {
      switch (row.getRowKind()) {
        case UPDATE_BEFORE -> wholeImage = row;
        case DELETE -> forgotten.add(row);
        case INSERT, UPDATE_AFTER -> put(row);
      }
    }
    forgotten.stream().filter(this::contains).forEach(this::forget);
    this.restored = byKey.values().stream().<RowData>map(Moved::row).toList();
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
      forget(oldest.row());
    }
  }

  private void put(RowData row) {
    forget(row);
    Moved moved = new Moved(copy(row, RowKind.INSERT), statement);
    byKey.put(columns.keyOf(row), moved);
    bytes += moved.bytes();
    addedSinceCheckpoint = true;
  }

  boolean contains(RowData row) {
    Moved moved = byKey.isEmpty() ? null : byKey.get(columns.keyOf(row));
    return moved != null && columns.sameValues(row, moved.row());
  }

  /**
   * Whether a before-image is that of a row with the same key. Some sources put only the key into a
   * before-image, so the values are compared only once the source has given one with more.
   */
  boolean isImageOf(RowData image, RowData row) {
    return wholeImage == null || columns.sameValues(image, row);
  }

  /** Call it with each row that leaves its key, before {@link #isImageOf}. */
  void noteImage(RowData image) {
    if (wholeImage == null && !columns.hasOnlyKey(image)) {
      wholeImage = copy(image, RowKind.UPDATE_BEFORE);
    }
  }

  private BinaryRowData copy(RowData row, RowKind kind) {
    BinaryRowData copy = rows.toBinaryRow(row).copy();
    copy.setRowKind(kind);
    return copy;
  }

  /** The other row that has moved to the key which this one is leaving, if any. */
  @Nullable RowData removeNewcomer(RowData leaving) {
    Moved moved = forget(leaving);
    return moved == null || isImageOf(leaving, moved.row()) ? null : moved.row();
  }

  /** After an ordinary change, the row's key has one holder again. */
  @Nullable Moved forget(RowData row) {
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
      List<RowData> all = new ArrayList<>();
      byKey.values().forEach(moved -> all.add(moved.row()));
      // An idle subtask keeps its copy of a restored row, and would bring it back.
      restored.stream()
          .filter(row -> !contains(row))
          .forEach(row -> all.add(copy(row, RowKind.DELETE)));
      if (wholeImage != null) {
        all.add(wholeImage);
      }
      store.getUnionListState(state).update(all);
    }
  }

  private boolean hasState() {
    return store.getRegisteredStateNames().contains(state.getName());
  }
}
