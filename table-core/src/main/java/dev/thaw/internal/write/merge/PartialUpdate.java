package dev.thaw.internal.write.merge;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.row.ChangeKind;
import org.jspecify.annotations.Nullable;

/**
 * A change sets the columns in which it is not null, and the sequence groups for which it has a
 * sequence value. Only a group can take a retraction, since no other column has one owner.
 */
final class PartialUpdate implements MergeFunction {
  private final MergedRow merged;
  private final boolean ignoresDeletes;
  private final boolean removesOnDelete;
  private final @Nullable Integer soleGroup;
  // How many -U without a sequence value still lack their +U, and the last of them.
  private int openUpdates;
  private @Nullable Batch before;
  private int beforeRow;

  /**
   * @param soleGroup the position of the only group that the changes have columns of, or null
   */
  PartialUpdate(
      MergedRow merged,
      boolean ignoresDeletes,
      boolean removesOnDelete,
      @Nullable Integer soleGroup) {
    this.soleGroup = soleGroup;
    this.merged = merged;
    this.ignoresDeletes = ignoresDeletes;
    this.removesOnDelete = removesOnDelete;
  }

  @Override
  public void start() {
    merged.clear();
    openUpdates = 0;
  }

  @Override
  public void stored(Batch rows, int row) {
    merged.load(rows, row);
  }

  @Override
  public void deleted(Batch rows, int row) {
    merged.loadDelete(rows, row);
  }

  @Override
  public void add(ChangeKind kind, Batch changes, int row) {
    if (kind.adds()) {
      // The +U of a stream without a group must not be taken for that of a group's open update.
      boolean endsOwnUpdate = openUpdates > 0 && !merged.hasSequence(changes, row);
      openUpdates = Math.max(0, openUpdates - 1);
      merged.apply(endsOwnUpdate ? ChangeKind.INSERT : kind, changes, row);
    } else if (ignoresDeletes) {
      if (kind == ChangeKind.UPDATE_BEFORE && merged.hasSequence(changes, row)) {
        merged.apply(kind, changes, row);
      }
    } else if (merged.hasSequence(changes, row)) {
      merged.apply(kind, changes, row);
    } else if (kind == ChangeKind.UPDATE_BEFORE) {
      openUpdates++;
      before = changes;
      beforeRow = row;
    } else if (removesOnDelete) {
      openUpdates = 0;
      merged.remove(changes, row);
    } else if (!merged.tryDeleteGroup(soleGroup, changes, row) && merged.exists()) {
      throw Refusal.of(
          merged.schema(),
          changes,
          row,
          "it is a delete without a sequence value, and 'partial-update' cannot tell"
              + " which columns it takes back. Give each stream a 'fields.C.sequence-group', or set"
              + " the table's 'partial-update.remove-record-on-delete' or 'ignore-delete' to"
              + " 'true'.");
    }
  }

  @Override
  public Result finish(Batch out) {
    if (openUpdates > 0 && before != null) {
      throw Refusal.of(
          merged.schema(),
          before,
          beforeRow,
          "it is a -U without its +U, as when a row leaves a filter or changes its key, and"
              + " 'partial-update' cannot tell which columns it takes back. Give each stream a"
              + " 'fields.C.sequence-group', or set the table's 'ignore-delete' to 'true'.");
    }
    return merged.finish(out);
  }
}
