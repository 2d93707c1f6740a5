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
  // A -U that deletes unless its +U comes. If it did so at once, a late +U would lose the row.
  private @Nullable Batch before;
  private int beforeRow;
  // How many -U of other streams have come since, and still lack their +U.
  private int otherUpdates;
  private boolean exists;
  private boolean wasStored;
  private boolean changed;
  private boolean sequenceRose;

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
    sequenceRose = false;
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
    if (before != null) {
      if (kind == ChangeKind.UPDATE_AFTER && otherUpdates == 0) {
        before = null;
      } else if (!isSupersededBy(before, kind, changes, row)) {
        apply(false, before, beforeRow);
        before = null;
      } else if (kind == ChangeKind.UPDATE_BEFORE) {
        otherUpdates++;
        return;
      } else if (kind == ChangeKind.UPDATE_AFTER) {
        otherUpdates--;
      }
    }
    if (kind == ChangeKind.UPDATE_BEFORE) {
      before = changes;
      beforeRow = row;
      otherUpdates = 0;
    } else {
      apply(kind.adds(), changes, row);
    }
  }

  /** Whether a change would have no effect after the waiting -U, which can then go on waiting. */
  private boolean isSupersededBy(Batch waiting, ChangeKind kind, Batch changes, int row) {
    int order = sequence.compare(changes, row, waiting, beforeRow);
    return sequence.isGiven(changes, row)
        && (order < 0 || (order == 0 && kind == ChangeKind.UPDATE_BEFORE));
  }

  private void apply(boolean adds, Batch changes, int row) {
    if (!adds && !sequence.isGiven(changes, row)) {
      // A delete without a sequence value is as new as the row that it finds.
      exists = false;
      return;
    }
    int order = sequence.compare(changes, row);
    if (adds ? order >= 0 : !sequence.isLateRetraction(changes, row)) {
      take(changes, row);
      exists = adds;
      changed = true;
      sequenceRose |= order > 0;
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
    if (winner == null || !(exists ? changed : wasStored || sequenceRose)) {
      return Result.UNCHANGED;
    }
    out.appendFrom(winner, winnerRow);
    return exists ? Result.ROW : Result.DELETED;
  }
}
