package dev.thaw.internal.write.merge;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.row.ChangeKind;

/** Each column has its own function. A retraction takes its values back, and the row stays. */
final class Aggregation implements MergeFunction {
  private final MergedRow merged;
  private final boolean ignoresDeletes;

  Aggregation(MergedRow merged, boolean ignoresDeletes) {
    this.merged = merged;
    this.ignoresDeletes = ignoresDeletes;
  }

  @Override
  public void start() {
    merged.clear();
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
    if (kind != ChangeKind.DELETE || !ignoresDeletes) {
      merged.apply(kind, changes, row);
    }
  }

  @Override
  public Result finish(Batch out) {
    return merged.finish(out);
  }
}
