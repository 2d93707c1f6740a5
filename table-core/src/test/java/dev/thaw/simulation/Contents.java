package dev.thaw.simulation;

import dev.thaw.row.Row;
import dev.thaw.testing.Replay;
import java.util.List;
import java.util.Map;

/**
 * What a snapshot holds.
 *
 * @param deleted by key, the sequence values of the deletes that it remembers
 */
record Contents(List<Row> rows, Map<Long, Long> deleted) {
  static final Contents EMPTY = new Contents(List.of(), Map.of());

  Contents withRows(List<Row> next) {
    return new Contents(next, deleted);
  }

  boolean isSameAs(Contents other) {
    return Replay.counts(rows).equals(Replay.counts(other.rows)) && deleted.equals(other.deleted);
  }
}
