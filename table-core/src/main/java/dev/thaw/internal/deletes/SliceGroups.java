package dev.thaw.internal.deletes;

import dev.thaw.internal.binary.KeyHash;
import dev.thaw.internal.binary.SliceRange;
import java.util.BitSet;
import java.util.stream.Stream;

/**
 * Parts files whose names show that they share no key, as those of a sink's different writers do.
 */
final class SliceGroups {
  private final String signature;
  // The slices that some file holds together with the slice before.
  private final BitSet bridged = new BitSet();

  SliceGroups(String signature, Stream<String> locations) {
    this.signature = signature;
    locations
        .map(this::slicesOf)
        .forEach(
            slices -> bridged.set(slices.first() + 1, Math.max(slices.first(), slices.last()) + 1));
  }

  /** A number that is the same for any two of the files that may share a key. */
  int groupOf(String location) {
    return bridged.previousClearBit(slicesOf(location).first());
  }

  private SliceRange slicesOf(String location) {
    SliceRange named = SliceRange.ofFile(location, signature);
    return named == null ? new SliceRange(signature, 0, KeyHash.SLICES - 1) : named;
  }
}
