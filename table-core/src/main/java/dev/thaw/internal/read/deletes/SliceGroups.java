package dev.thaw.internal.read.deletes;

import dev.thaw.internal.data.encoding.SliceRange;
import java.util.BitSet;
import java.util.stream.Stream;

/**
 * Parts files whose names show that they share no key, as those of a sink's different writers do.
 */
final class SliceGroups {
  // The slices that some file holds together with the slice before.
  private final BitSet bridged = new BitSet();

  SliceGroups(Stream<SliceRange> files) {
    files.forEach(file -> bridged.set(file.first() + 1, Math.max(file.first(), file.last()) + 1));
  }

  /** A number that is the same for any two of the files that may share a key. */
  int groupOf(SliceRange file) {
    return bridged.previousClearBit(file.first());
  }
}
