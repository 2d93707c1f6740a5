package dev.thaw.internal.read.index;

import dev.thaw.internal.base.task.Cancellation;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the live rows that have a key's hash, at eight bytes per row. Each file starts as a run of
 * its own, and runs of similar size are merged, so a look-up probes a few runs however many files
 * there are. Merging drops the rows that have been deleted. Runs beyond the memory budget go to
 * disk.
 */
final class HashDirectory implements AutoCloseable {
  private static final int SIZE_RATIO = 4;
  // A file can be mapped up to 2 GiB, and an entry has 32 bits for its row.
  private static final long MAX_RUN_ENTRIES = (1 << 28) - 1;
  private static final long MAX_RUN_ROWS = 1L << Integer.SIZE;
  private static final int MIN_SORTED_AT_ONCE = 256;
  private static final int KEYS_PREFETCHED = 128;

  private final LocalDisk disk;
  private final long memoryBytes;
  // Oldest first.
  private final List<HashRun> runs = new ArrayList<>();
  // The keys looked up since the runs last changed.
  private long probes;

  HashDirectory(LocalDisk disk, long memoryBytes) {
    this.disk = disk;
    this.memoryBytes = memoryBytes;
  }

  /**
   * Adds the rows of a file that {@code source} visits. Returns false if there was no room for
   * some. A row that is added twice is found twice.
   */
  boolean add(LocatedFile file, Consumer<Consumer<IndexedRow>> source) {
    long limit = Math.max(MIN_SORTED_AT_ONCE, memoryBytes / 4 / Long.BYTES);
    LongArrayList entries = new LongArrayList();
    AtomicBoolean complete = new AtomicBoolean(true);
    Runnable flush =
        () -> {
          complete.set(complete.get() && addRun(file, entries));
          entries.clear();
        };
    source.accept(
        row -> {
          entries.add(HashRun.entry(row.keyHash(), row.position));
          if (entries.size() == limit) {
            flush.run();
          }
        });
    flush.run();
    return complete.get();
  }

  private boolean addRun(LocatedFile file, LongArrayList entries) {
    if (entries.isEmpty()) {
      return true;
    }
    LongArrays.radixSort(entries.elements(), 0, entries.size());
    HashRun run =
        newRun(entries.size(), List.of(file), out -> entries.longIterator().forEachRemaining(out));
    if (run == null) {
      return false;
    }
    runs.add(run);
    probes = 0;
    while (runs.size() > 1
        && (long) SIZE_RATIO * runs.get(runs.size() - 1).size() >= runs.get(runs.size() - 2).size()
        && mergeNewestTwo()) {
      Cancellation.check();
    }
    return true;
  }

  private boolean mergeNewestTwo() {
    HashRun newer = runs.get(runs.size() - 1);
    HashRun older = runs.get(runs.size() - 2);
    long size = (long) newer.size() + older.size();
    if (size > MAX_RUN_ENTRIES) {
      return false;
    }
    List<LocatedFile> files =
        Stream.concat(older.keptFiles().stream(), newer.keptFiles().stream()).distinct().toList();
    HashRun merged =
        files.stream().mapToLong(LocatedFile::rowCount).sum() > MAX_RUN_ROWS
            ? null
            : newRun((int) size, files, out -> HashRun.merge(older, newer, files, out));
    if (merged != null) {
      runs.subList(runs.size() - 2, runs.size()).clear();
      runs.add(merged);
      release(older);
      release(newer);
    }
    return merged != null;
  }

  private @Nullable HashRun newRun(
      int maxSize, List<LocatedFile> files, Consumer<LongConsumer> sorted) {
    long free = memoryBytes - runs.stream().mapToLong(HashRun::heapBytes).sum();
    // A large run leaves room for the small ones that follow.
    if ((long) Long.BYTES * maxSize <= free / 2) {
      LongBuffer entries = LongBuffer.allocate(maxSize);
      sorted.accept(entries::put);
      return new HashRun(entries.flip(), null, files);
    }
    Scratch scratch = disk.spill(maxSize, sorted);
    return scratch == null ? null : new HashRun(scratch.numbers(), scratch, files);
  }

  void find(KeyList keys, HashRun.Candidates found) {
    for (int from = 0; from < keys.size(); from += KEYS_PREFETCHED) {
      int to = Math.min(keys.size(), from + KEYS_PREFETCHED);
      for (HashRun run : runs) {
        run.prefetch(keys, from, to);
      }
      for (HashRun run : runs) {
        run.find(keys, from, to, found);
      }
    }
    // Once look-ups have cost as much as a merge would, merge, so that later ones probe fewer runs.
    probes += keys.size();
    if (runs.size() > 1 && probes > runs.get(runs.size() - 2).size()) {
      probes = 0;
      mergeNewestTwo();
    }
  }

  /** Frees the runs whose files are all gone, as after a compaction. */
  void dropEmptyRuns() {
    for (HashRun run : List.copyOf(runs)) {
      if (run.keptFiles().isEmpty()) {
        runs.remove(run);
        release(run);
      }
    }
  }

  private void release(HashRun run) {
    if (run.scratch != null) {
      disk.release(run.scratch);
    }
  }

  @Override
  public void close() {
    runs.forEach(this::release);
    runs.clear();
  }
}
