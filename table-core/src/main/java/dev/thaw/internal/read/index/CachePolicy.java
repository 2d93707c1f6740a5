package dev.thaw.internal.read.index;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;

/** When a {@link RowCache} is worth filling, and how large it may grow. */
class CachePolicy {
  private static final long LEAST_ROWS_SEARCHED = 100_000;
  private static final int LEAST_ROWS_SEARCHED_PER_KEY = 16;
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

  /** True once searches that a cache would have spared have cost as much as filling it. */
  boolean shouldFill(RowCache.Upsert step) {
    long searched =
        step.searchedFiles().stream()
            .mapToLong(entry -> entry.file().recordCount() + ROWS_PER_FILE)
            .sum();
    String total = step.from().summary("total-records");
    // Compaction moves rows without changing them, which a cache of their places would miss.
    if (maxDiskBytes == 0
        || total == null
        || !total.matches("\\d{1,18}")
        || searched
            < Math.max(LEAST_ROWS_SEARCHED, LEAST_ROWS_SEARCHED_PER_KEY * step.changedKeys())
        || step.shape().columns().fields().stream().anyMatch(MetadataColumns.ALL::contains)) {
      return false;
    }
    int readers = step.shape().readers();
    searches += Math.min(1, (double) searched * readers / Math.max(1, Long.parseLong(total)));
    if (searches < searchesBeforeFill) {
      return false;
    }
    roomOnDisk = workspace.spillFolder().toFile().getUsableSpace() / 2 / readers;
    return true;
  }

  /** Each loss doubles the wait, so a cache that does not last costs little in all. */
  void dropped() {
    searches = 0;
    searchesBeforeFill *= 2;
  }

  /** Sorting and merging need room for a second copy. */
  void checkDisk(long bytes) {
    if (2 * bytes > Math.min(maxDiskBytes, roomOnDisk)) {
      throw new InvalidInputException(
          "A lane's rows need more than 'row-cache-size' or "
              + workspace.spillFolder()
              + " has room for. Raise the option, or set 'spill-directory' to a larger disk.");
    }
  }

  void checkHeap(long bytes) {
    if (bytes > workspace.memoryBytes()) {
      throw new InvalidInputException(
          "The index of a lane's rows is larger than 'memory-budget'. Raise it.");
    }
  }
}
