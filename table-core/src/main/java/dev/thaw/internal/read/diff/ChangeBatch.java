package dev.thaw.internal.read.diff;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.row.ChangeKind;
import java.util.Arrays;

/** Changelog rows with their kinds. A {@code -U} and its {@code +U} are adjacent in one batch. */
public record ChangeBatch(Batch rows, ChangeKind[] kinds) {
  public static ChangeBatch allOf(ChangeKind kind, Batch rows) {
    ChangeKind[] kinds = new ChangeKind[rows.size()];
    Arrays.fill(kinds, kind);
    return new ChangeBatch(rows, kinds);
  }

  /** The rows after the first {@code count}. */
  public ChangeBatch without(int count) {
    return count == 0
        ? this
        : new ChangeBatch(
            rows.filter(row -> row >= count), Arrays.copyOfRange(kinds, count, kinds.length));
  }

  public int size() {
    return rows.size();
  }
}
