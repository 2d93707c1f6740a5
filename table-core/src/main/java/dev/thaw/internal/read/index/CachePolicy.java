package dev.thaw.internal.read.index;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;

/** When a {@link RowCache} is worth filling, and how large it may grow. */
class CachePolicy {
  private static final long MIN_ROWS_SEARCHED = 100_000;
  private static final int MIN_ROWS_SEARCHED_PER_KEY = 16;
  // Opening a file and its deletes takes as long as searching this many rows, and on S3 longer.
  private static final int ROWS_PER_FILE = 10_000;
  // Filling costs about as much as this many searches through all rows.
  private static final int SEARCHES_PER_FILL = 4;

  private final long maxDiskBytes;
  private final Workspace workspace;
  private long roomOnDisk = Long.MAX_VALUE;
  private double searches;
  private double searchesBeforeFill = SEARCHES_PER_FILL;

  CachePolicy(long maxDiskBytes, Workspace workspace) {
    this.maxDiskBytes = maxDiskBytes;
    this.workspace = workspace;
  }

  /** True once the searches that a cache would have saved have cost as much as filling it. */
  boolean shouldFill(RowCache.Upsert step) {
    long searched =
        step.searchedFiles().stream()
            .mapToLong(entry -> entry.file().recordCount() + ROWS_PER_FILE)
            .sum();
    Long total = step.from().count("total-records");
    // Metadata columns are not cached: compaction changes them without changing the rows.
    if (maxDiskBytes == 0
        || total == null
        || searched < Math.max(MIN_ROWS_SEARCHED, MIN_ROWS_SEARCHED_PER_KEY * step.changedKeys())
        || step.shape().columns().fields().stream().anyMatch(MetadataColumns.ALL::contains)) {
      return false;
    }
    int readers = step.shape().readers();
    searches += Math.min(1, (double) searched * readers / Math.max(1, total));
    if (searches < searchesBeforeFill) {
      return false;
    }
    roomOnDisk = workspace.spillFolder().toFile().getUsableSpace() / 2 / readers;
    return true;
  }

  /** Each drop doubles the wait for the next fill, to limit the cost of short-lived caches. */
  void dropped() {
    searches = 0;
    searchesBeforeFill *= 2;
  }

  /** Sorting and merging need room for a second copy. */
  void checkDisk(long bytes) {
    if (2 * bytes > Math.min(maxDiskBytes, roomOnDisk)) {
      throw new InvalidInputException(
          "A lane's rows exceed 'row-cache-size' or the free space in "
              + workspace.spillFolder()
              + ". Raise the option, or set 'spill-directory' to a larger disk.");
    }
  }

  void checkHeap(long bytes) {
    if (bytes > workspace.memoryBytes()) {
      throw new InvalidInputException(
          "The index of a lane's rows is larger than 'memory-budget'. Raise it.");
    }
  }
}
