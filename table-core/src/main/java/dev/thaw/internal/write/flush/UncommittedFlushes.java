package dev.thaw.internal.write.flush;

import dev.thaw.internal.read.index.KeyIndex;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.write.files.WriterPart;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/**
 * The data files of one writer's flushes that it has not seen committed. The writer looks keys up
 * in them too. Forgetting one is safe, since the commit searches each file that the writer did not.
 */
final class UncommittedFlushes {
  private static final int MAX_FLUSHES = 8;

  // Oldest first.
  private final Deque<List<ContentFile>> flushes = new ArrayDeque<>();

  /** A failed look-up may mean that one of the earlier files is gone, so they are forgotten. */
  void add(PartWriter.Written flush) {
    if (flush.part().lookup().equals(WriterPart.Lookup.NONE)) {
      flushes.clear();
    } else if (flushes.size() == MAX_FLUSHES) {
      flushes.removeFirst();
    }
    if (!flush.files().isEmpty()) {
      flushes.addLast(flush.files());
    }
  }

  /** As if they were newer than all committed files. */
  List<ManifestEntry> entries(int specId) {
    return files()
        .map(file -> file.inPartition(new Partition(specId, file.partition().values())))
        .map(file -> ManifestEntry.uncommitted(file, Long.MAX_VALUE))
        .toList();
  }

  List<String> locations() {
    return files().map(ContentFile::location).toList();
  }

  /** Flushes are committed in order, so those before a committed one are committed too. */
  void forgetCommitted(KeyIndex index) {
    while (files().anyMatch(file -> index.isCommitted(file.location()))) {
      flushes.removeFirst();
    }
  }

  void clear() {
    flushes.clear();
  }

  private Stream<ContentFile> files() {
    return flushes.stream().flatMap(List::stream);
  }
}
