package dev.thaw.internal.write.merge;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.row.ChangeKind;
import org.jspecify.annotations.Nullable;

/** The change with the newest sequence value wins, and among equals the last to arrive. */
final class Deduplicate implements MergeFunction {
  private final Sequence sequence;
  private final boolean ignoresDeletes;
  // The change that set the sequence. After a delete it still has the key and the sequence value.
  private @Nullable Batch winner;
  private int winnerRow;
  private @Nullable Batch before;
  private int beforeRow;
  private boolean exists;
  private boolean wasStored;
  private boolean changed;
  private boolean advanced;

  Deduplicate(Sequence sequence, boolean ignoresDeletes) {
    this.sequence = sequence;
    this.ignoresDeletes = ignoresDeletes;
  }

  @Override
  public void start() {
    sequence.clear();
    winner = null;
    before = null;
    exists = false;
    wasStored = false;
    changed = false;
    advanced = false;
  }

  @Override
  public void stored(Batch rows, int row) {
    take(rows, row);
    exists = true;
    wasStored = true;
  }

  @Override
  public void deleted(Batch rows, int row) {
    if (sequence.compare(rows, row) >= 0) {
      take(rows, row);
    }
  }

  @Override
  public void add(ChangeKind kind, Batch changes, int row) {
    if (ignoresDeletes && !kind.adds()) {
      return;
    }
    sequence.check(changes, row);
    // A -U deletes only if its +U does not follow. Else an update to an older value loses the row.
    if (before != null && kind != ChangeKind.UPDATE_AFTER) {
      apply(false, before, beforeRow);
    }
    before = null;
    if (kind == ChangeKind.UPDATE_BEFORE) {
      before = changes;
      beforeRow = row;
    } else {
      apply(kind.adds(), changes, row);
    }
  }

  private void apply(boolean adds, Batch changes, int row) {
    if (!adds && !sequence.isGiven(changes, row)) {
      // A delete with only its key is as new as the row that it finds.
      exists = false;
      return;
    }
    int order = sequence.compare(changes, row);
    if (order >= 0) {
      take(changes, row);
      exists = adds;
      changed = true;
      advanced |= order > 0;
    }
  }

  private void take(Batch rows, int row) {
    sequence.set(rows, row);
    winner = rows;
    winnerRow = row;
  }

  @Override
  public Result finish(Batch out) {
    if (before != null) {
      apply(false, before, beforeRow);
    }
    if (winner == null || !(exists ? changed : wasStored || advanced)) {
      return Result.UNCHANGED;
    }
    for (int i = 0; i < out.columnCount(); i++) {
      out.column(i).appendFrom(winner.column(i), winnerRow);
    }
    out.endRow();
    return exists ? Result.ROW : Result.DELETED;
  }
}
