package dev.thaw.internal.read.deletes;

import dev.thaw.internal.data.encoding.KeyBatch;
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

  /**
   * The keys whose hashes have {@code bits} under {@code mask}. Each visit reads all others too.
   */
  default KeySource withHashBits(int mask, int bits) {
    KeyBatch part = new KeyBatch();
    return (side, visitor) ->
        visit(
            side,
            (input, keys) -> {
              part.clear();
              for (int i = 0; i < keys.size(); i++) {
                if ((keys.hash(i) & mask) == bits) {
                  part.add(keys, i);
                }
              }
              return part.size() == 0 || visitor.visit(input, part);
            });
  }
}
