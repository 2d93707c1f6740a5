package dev.thaw.internal.read.index;

import dev.thaw.internal.data.encoding.KeyHash;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Rows of some data files, sorted by the hash of their key. An entry is the hash in the high half
 * of a long, and the row's number among all positions of those files in the low half.
 */
final class HashRun {
  private static final int ENTRIES_PER_BUCKET = 16;

  /** Receives a live row that has the hash of a wanted key. */
  interface Candidates {
    void add(int key, LocatedFile file, int position);
  }

  final @Nullable Scratch scratch;
  private final LongBuffer entries;
  private final List<LocatedFile> files;
  // The number of each file's first row, and then the total.
  private final long[] firstRows;
  // Where the entries of each range of hashes start, so that a search touches little memory.
  private final int[] buckets;

  @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the loads.
  private long touched;

  HashRun(LongBuffer entries, @Nullable Scratch scratch, List<LocatedFile> files) {
    this.entries = entries;
    this.scratch = scratch;
    this.files = files;
    this.firstRows = firstRowsOf(files);
    this.buckets = new int[size() / ENTRIES_PER_BUCKET + 2];
    for (int i = 0; i < size(); i++) {
      buckets[bucketOf(hashOf(entries.get(i))) + 1]++;
    }
    for (int i = 1; i < buckets.length; i++) {
      buckets[i] += buckets[i - 1];
    }
  }

  private static long[] firstRowsOf(List<LocatedFile> files) {
    long[] firsts = new long[files.size() + 1];
    for (int i = 0; i < files.size(); i++) {
      firsts[i + 1] = firsts[i] + files.get(i).rowCount();
    }
    return firsts;
  }

  static long entry(int hash, long row) {
    return (long) hash << Integer.SIZE | row;
  }

  static int hashOf(long entry) {
    return (int) (entry >> Integer.SIZE);
  }

  private static long rowOf(long entry) {
    return Integer.toUnsignedLong((int) entry);
  }

  int size() {
    return entries.limit();
  }

  long heapBytes() {
    return scratch == null ? (long) Long.BYTES * entries.capacity() : 0;
  }

  /** Those of its files that the index still has. */
  List<LocatedFile> keptFiles() {
    return files.stream().filter(file -> !file.removed).toList();
  }

  private int bucketOf(int hash) {
    return KeyHash.part(hash ^ Integer.MIN_VALUE, buckets.length - 1);
  }

  private int fileOf(long row) {
    int found = Arrays.binarySearch(firstRows, row);
    return found < 0 ? -found - 2 : found;
  }

  /** Where a hash would lie in its bucket if hashes were evenly spread, as they nearly are. */
  private int guess(int hash) {
    long scaled = Integer.toUnsignedLong(hash ^ Integer.MIN_VALUE) * (buckets.length - 1);
    int bucket = (int) (scaled >>> Integer.SIZE);
    long inBucket = Integer.toUnsignedLong((int) scaled) * (buckets[bucket + 1] - buckets[bucket]);
    return Math.min(size() - 1, buckets[bucket] + (int) (inBucket >>> Integer.SIZE));
  }

  /**
   * Loads some keys' entries into the CPU cache. A loop that does nothing else overlaps the misses.
   */
  void prefetch(KeyList keys, int from, int to) {
    long sum = 0;
    for (int key = from; key < to && size() > 0; key++) {
      sum += entries.get(guess(keys.hash(key)));
    }
    touched = sum;
  }

  void find(KeyList keys, int from, int to, Candidates found) {
    for (int key = from; key < to && size() > 0; key++) {
      int hash = keys.hash(key);
      for (int i = firstWith(hash); i < size() && hashOf(entries.get(i)) == hash; i++) {
        long row = rowOf(entries.get(i));
        int file = fileOf(row);
        int position = (int) (row - firstRows[file]);
        if (files.get(file).isLive(position)) {
          found.add(key, files.get(file), position);
        }
      }
    }
  }

  /** Tries the neighbours of the guess, and bisects only if many rows share a hash. */
  private int firstWith(int hash) {
    int at = guess(hash);
    for (int steps = 0; steps < ENTRIES_PER_BUCKET; steps++) {
      if (at < size() && hashOf(entries.get(at)) < hash) {
        at++;
      } else if (at > 0 && hashOf(entries.get(at - 1)) >= hash) {
        at--;
      } else {
        return at;
      }
    }
    int low = buckets[bucketOf(hash)];
    for (int high = buckets[bucketOf(hash) + 1]; low < high; ) {
      int middle = (low + high) >>> 1;
      if (hashOf(entries.get(middle)) < hash) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Passes on the live entries of two runs in order, numbered for a run of these files. */
  static void merge(HashRun first, HashRun second, List<LocatedFile> kept, LongConsumer out) {
    long[] firstRows = firstRowsOf(kept);
    Map<LocatedFile, Long> firstRowOf = new HashMap<>();
    kept.forEach(file -> firstRowOf.put(file, firstRows[firstRowOf.size()]));
    LiveEntries left = first.new LiveEntries(firstRowOf);
    LiveEntries right = second.new LiveEntries(firstRowOf);
    boolean hasLeft = left.next();
    boolean hasRight = right.next();
    while (hasLeft || hasRight) {
      if (hasLeft && (!hasRight || hashOf(left.entry) <= hashOf(right.entry))) {
        out.accept(left.entry);
        hasLeft = left.next();
      } else {
        out.accept(right.entry);
        hasRight = right.next();
      }
    }
  }

  private final class LiveEntries {
    private final long[] newFirstRows;
    private int index;
    private long entry;

    LiveEntries(Map<LocatedFile, Long> firstRowOf) {
      newFirstRows = files.stream().mapToLong(file -> firstRowOf.getOrDefault(file, -1L)).toArray();
    }

    boolean next() {
      while (index < size()) {
        long old = entries.get(index++);
        int file = fileOf(rowOf(old));
        int position = (int) (rowOf(old) - firstRows[file]);
        if (files.get(file).isLive(position)) {
          entry = entry(hashOf(old), newFirstRows[file] + position);
          return true;
        }
      }
      return false;
    }
  }
}
