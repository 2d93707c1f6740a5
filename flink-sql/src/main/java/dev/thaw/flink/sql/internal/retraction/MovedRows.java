package dev.thaw.flink.sql.internal.retraction;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.RowKind;

/**
 * The rows that have lately moved to another key. When rows trade keys, as in {@code SET id = id +
 * 1}, one arrives under a key before the former holder has left it. That departure must not delete
 * the newcomer.
 */
final class MovedRows {
  private static final int MOST_ROWS = 100_000;

  private final SourceColumns columns;
  private final OperatorStateStore store;
  private final ListStateDescriptor<RowData> state;
  private final RowDataSerializer rows;
  private final RowDataSerializer keys;
  private final Map<RowData, RowData> byKey = new LinkedHashMap<>();
  private boolean movesSinceCheckpoint;
  private boolean othersSinceCheckpoint;

  MovedRows(SourceColumns columns, OperatorStateStore store) throws Exception {
    this.columns = columns;
    this.store = store;
    this.rows = new RowDataSerializer(columns.type());
    this.keys = serializerOf(columns.key());
    this.state = new ListStateDescriptor<>("thaw-moved-rows", rows);
    if (hasState()) {
      store.getUnionListState(state).get().forEach(this::add);
    }
  }

  void add(RowData row) {
    if (columns.hasKey()) {
      movesSinceCheckpoint = true;
      byKey.put(keyOf(row), rows.copy(row));
      if (byKey.size() > MOST_ROWS) {
        byKey.remove(byKey.keySet().iterator().next());
      }
    }
  }

  /** The key of this row has had an ordinary change, so it has one holder again. */
  void forget(RowData row) {
    if (!byKey.isEmpty()) {
      othersSinceCheckpoint = true;
      byKey.remove(keyOf(row));
    }
  }

  /** Whether another row has moved to the key that this one is leaving. */
  boolean hasReplaced(RowData leaving) {
    RowData newcomer = byKey.isEmpty() ? null : byKey.remove(keyOf(leaving));
    if (newcomer == null) {
      return false;
    }
    int[] given = columns.givenIn(leaving);
    RowDataSerializer values = serializerOf(given);
    return !comparable(leaving, given, values).equals(comparable(newcomer, given, values));
  }

  /** Rows trade keys within one statement, so all are forgotten once only other changes come. */
  void checkpoint() throws Exception {
    if (othersSinceCheckpoint && !movesSinceCheckpoint) {
      byKey.clear();
    }
    movesSinceCheckpoint = false;
    othersSinceCheckpoint = false;
    // The operator has no uid, so needless state would tie a savepoint to the query's exact shape.
    if (!byKey.isEmpty() || hasState()) {
      store.getUnionListState(state).update(List.copyOf(byKey.values()));
    }
  }

  private boolean hasState() {
    return store.getRegisteredStateNames().contains(state.getName());
  }

  private RowData keyOf(RowData row) {
    return comparable(row, columns.key(), keys);
  }

  private RowDataSerializer serializerOf(int[] positions) {
    return new RowDataSerializer(
        Arrays.stream(positions).mapToObj(columns.type()::getTypeAt).toArray(LogicalType[]::new));
  }

  private static RowData comparable(RowData row, int[] positions, RowDataSerializer serializer) {
    RowData binary =
        serializer.toBinaryRow(ProjectedRowData.from(positions).replaceRow(row)).copy();
    binary.setRowKind(RowKind.INSERT);
    return binary;
  }
}
