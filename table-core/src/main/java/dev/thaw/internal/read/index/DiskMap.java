package dev.thaw.internal.read.index;

import dev.thaw.internal.data.spill.MergedRuns;
import dev.thaw.internal.data.spill.Records;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A map in sorted runs on local disk, updated in batches of keys. The cost of an update hardly
 * depends on the size of the map.
 */
final class DiskMap implements AutoCloseable {
  private static final int SIZE_RATIO = 4;

  private final Path folder;
  // Oldest first. A record without a value hides the older ones of its key.
  private final List<IndexedRun> runs = new ArrayList<>();

  DiskMap(Path folder) {
    this.folder = folder;
  }

  /**
   * Applies sorted records with distinct keys. A record without a value removes its key. After a
   * failure the map can only be closed.
   *
   * @param reportsReplaced false to report only removals, which saves the other look-ups
   * @param gone receives each old record that is removed or replaced
   */
  void putAll(Records changes, boolean reportsReplaced, Consumer<Records> gone) {
    runs.forEach(run -> run.records.rewind());
    Predicate<Records> needsOld = change -> reportsReplaced || !change.hasValue();
    // The oldest run is the largest, and the likeliest not to be in memory.
    Records prepared = runs.isEmpty() ? changes : runs.get(0).prefetching(changes, needsOld);
    Records effective =
        prepared.filter(
            change -> {
              Records old = needsOld.test(change) ? find(change) : null;
              if (old != null) {
                gone.accept(old);
              }
              return old != null || change.hasValue();
            });
    runs.add(new IndexedRun(effective, folder));
    while (runs.size() > 1
        && SIZE_RATIO * runs.get(runs.size() - 1).records.diskBytes()
            >= runs.get(runs.size() - 2).records.diskBytes()) {
      mergeNewestTwo();
    }
  }

  private @Nullable Records find(Records wanted) {
    for (int i = runs.size() - 1; i >= 0; i--) {
      IndexedRun run = runs.get(i);
      if (run.find(wanted)) {
        return run.records.hasValue() ? run.records : null;
      }
    }
    return null;
  }

  private void mergeNewestTwo() {
    try (IndexedRun newer = runs.remove(runs.size() - 1);
        IndexedRun older = runs.remove(runs.size() - 1)) {
      Records merged =
          new MergedRuns(
              List.of(older.records.rewind(), newer.records.rewind()), /* lastOfEachKey= */ true);
      runs.add(new IndexedRun(runs.isEmpty() ? merged.filter(Records::hasValue) : merged, folder));
    }
  }

  long diskBytes() {
    return runs.stream().mapToLong(run -> run.records.diskBytes()).sum();
  }

  long heapBytes() {
    return runs.stream().mapToLong(IndexedRun::heapBytes).sum();
  }

  /** Empties the map, which can then be used again. */
  @Override
  public void close() {
    runs.forEach(IndexedRun::close);
    runs.clear();
  }
}
