package dev.thaw.internal.write.merge;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.row.ChangeKind;

/**
 * Merges the changes of one key at a time into its row. All batches have the schema's columns, and
 * must not change between {@link #start} and {@link #finish}.
 *
 * <p>The outcome does not depend on how a key's changes are cut into flushes, provided that no cut
 * parts an update's {@code -U} from its {@code +U}.
 */
public interface MergeFunction {
  /** What becomes of a key. */
  enum Result {
    /** Nothing, as after late changes only. */
    UNCHANGED,
    ROW,
    /** The stored row goes, or a delete must be newly remembered. */
    DELETED
  }

  /** Begins a key, which has no row so far. */
  void start();

  /** Gives the table's row, at most once and before any {@link #add}. */
  void stored(Batch rows, int row);

  /**
   * Gives a remembered delete, with its key and {@link MergeRules#rememberedIds}. There may be any
   * number, in any order, but only before any {@link #add} and if there is no stored row.
   */
  void deleted(Batch rows, int row);

  /** Gives a change, in order of arrival. */
  void add(ChangeKind kind, Batch changes, int row);

  /**
   * Appends the merged row for {@code ROW}, a row with at least the key and the remembered fields
   * for {@code DELETED}, and nothing for {@code UNCHANGED}.
   */
  Result finish(Batch out);
}
