package dev.thaw.internal.read.index;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.spill.Records;
import dev.thaw.internal.data.spill.SpilledRun;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Predicate;

/** A spilled run that can be searched by key. It keeps the first key of each block on the heap. */
final class IndexedRun implements AutoCloseable {
  private static final int BLOCK_BYTES = 1 << 12;

  private final ByteBuilder firstKeys = new ByteBuilder();
  // The offset of each block's key in firstKeys, then the total length.
  private final IntArrayList keyStarts = IntArrayList.of(0);
  final SpilledRun records;

  IndexedRun(Records sorted, Path folder) {
    records = new SpilledRun(sorted, folder, BLOCK_BYTES, this::addFirstKey);
  }

  private void addFirstKey(Records first) {
    firstKeys.put(first.array(), first.keyStart(), first.keyLength());
    keyStarts.add(firstKeys.length());
  }

  long heapBytes() {
    return firstKeys.array().length + (long) (Long.BYTES + Integer.BYTES) * keyStarts.size();
  }

  /** Moves {@link #records} to the wanted key, if present. Keys must be asked for in order. */
  boolean find(Records wanted) {
    int block = blockOf(wanted, records.block());
    return block >= 0 && records.seek(block, wanted);
  }

  /** Returns the same keys, and prefetches the blocks of those that will be looked up. */
  Records prefetching(Records keys, Predicate<Records> lookedUp) {
    return new ReadAhead(
        keys,
        (key, from) -> lookedUp.test(key) ? blockOf(key, from) : ReadAhead.NO_BLOCK,
        records::prefetch);
  }

  /** The last block that starts at or before the key, or {@code from} if no later block does. */
  private int blockOf(Records wanted, int from) {
    int low = from;
    int high = keyStarts.size() - 2;
    // Close keys share a block, so the next block is tried before the middle one.
    for (int probe = low + 1; low < high; probe = (low + high + 1) >>> 1) {
      int start = keyStarts.getInt(probe);
      int end = keyStarts.getInt(probe + 1);
      if (Arrays.compareUnsigned(
              firstKeys.array(), start, end, wanted.array(), wanted.keyStart(), wanted.valueStart())
          <= 0) {
        low = probe;
      } else {
        high = probe - 1;
      }
    }
    return low;
  }

  @Override
  public void close() {
    records.close();
  }
}
