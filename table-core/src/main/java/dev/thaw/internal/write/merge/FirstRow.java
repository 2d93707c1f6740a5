package dev.thaw.internal.write.merge;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.Schema;
import org.jspecify.annotations.Nullable;

/** The first row of a key to arrive stays. */
final class FirstRow implements MergeFunction {
  private final Schema schema;
  private final boolean ignoresDeletes;
  private boolean exists;
  private @Nullable Batch first;
  private int firstRow;

  FirstRow(Schema schema, boolean ignoresDeletes) {
    this.schema = schema;
    this.ignoresDeletes = ignoresDeletes;
  }

  @Override
  public void start() {
    exists = false;
    first = null;
  }

  @Override
  public void stored(Batch rows, int row) {
    exists = true;
  }

  @Override
  public void deleted(Batch rows, int row) {
    // No sequence orders a delete.
  }

  @Override
  public void add(ChangeKind kind, Batch changes, int row) {
    if (!kind.adds() && !ignoresDeletes) {
      throw Refusal.of(
          schema,
          changes,
          row,
          "it is a %s and 'first-row' never takes a row back. Set the table's 'ignore-delete' to 'true' to skip such changes."
              .formatted(kind.symbol()));
    } else if (kind.adds() && !exists) {
      exists = true;
      first = changes;
      firstRow = row;
    }
  }

  @Override
  public Result finish(Batch out) {
    if (first == null) {
      return Result.UNCHANGED;
    }
    out.appendFrom(first, firstRow);
    return Result.ROW;
  }
}
