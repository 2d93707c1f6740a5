package dev.thaw.internal.read.deletes;

import dev.thaw.internal.data.encoding.SliceRange;
import java.util.BitSet;
import java.util.stream.Stream;

/** Groups files by key-hash slice. Files in different groups never share a key. */
final class SliceGroups {
  // A slice's bit is set if some file covers both it and the previous slice.
  private final BitSet joinedToPrevious = new BitSet();

  SliceGroups(Stream<SliceRange> files) {
    files.forEach(
        file -> joinedToPrevious.set(file.first() + 1, Math.max(file.first(), file.last()) + 1));
  }

  /** The group's number. Files that may share a key have the same one. */
  int groupOf(SliceRange file) {
    return joinedToPrevious.previousClearBit(file.first());
  }
}
