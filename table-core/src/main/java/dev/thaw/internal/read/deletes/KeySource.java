package dev.thaw.internal.read.deletes;

import dev.thaw.internal.data.spill.KeyBuckets;

/** The keys of a {@link KeyJoin}'s inputs, or one bucket of them. */
interface KeySource {
  enum Side {
    DELETES,
    /** New rows, whose keys' deletes are ignored. */
    REPLACEMENTS,
    ROWS
  }

  /**
   * Visits a side's keys until the visitor returns false, and returns whether it saw all of them.
   * Later visits may leave out keys that the first visit did not have.
   */
  boolean visit(Side side, KeyBuckets.Visitor visitor);
}
