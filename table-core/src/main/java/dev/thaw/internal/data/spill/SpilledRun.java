package dev.thaw.internal.data.spill;

import dev.thaw.internal.data.encoding.ByteBuilder;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Predicate;

/** Sorted records in a local file, in blocks that are read whole. */
public final class SpilledRun extends Records implements AutoCloseable {
  private static final int READ_BLOCK_BYTES = 1 << 16;
  private static final int SEARCH_BLOCK_BYTES = 1 << 12;

  private final ScratchFile file;
  // Both of these end with one more entry than there are blocks.
  private final LongArrayList blockStarts = LongArrayList.of(0);
  private final IntArrayList firstKeyStarts = IntArrayList.of(0);
  private final ByteBuilder firstKeys = new ByteBuilder();
  private int block = -1;
  private int blockLength;
  private int nextRecord;

  private SpilledRun(Records records, Path folder, boolean searchable) {
    file = ScratchFile.of(folder, out -> write(records, out, searchable));
  }

  static SpilledRun of(Records records, Path folder) {
    return new SpilledRun(records, folder, false);
  }

  /** A run that can {@link #find} keys, since it keeps the first of each block on the heap. */
  public static SpilledRun searchable(Records records, Path folder) {
    return new SpilledRun(records, folder, true);
  }

  private void write(Records records, OutputStream out, boolean searchable) throws IOException {
    ByteBuilder pending = new ByteBuilder();
    for (boolean more = records.next(); more; ) {
      if (searchable && pending.length() == 0) {
        firstKeys.put(records.array, records.keyStart, records.keyLength);
        firstKeyStarts.add(firstKeys.length());
      }
      records.storeIn(pending);
      more = records.next();
      if (!more || pending.length() >= (searchable ? SEARCH_BLOCK_BYTES : READ_BLOCK_BYTES)) {
        out.write(pending.array(), 0, pending.length());
        blockStarts.add(diskBytes() + pending.length());
        pending.truncate(0);
      }
    }
  }

  public long diskBytes() {
    return blockStarts.getLong(blockCount());
  }

  public long heapBytes() {
    return firstKeys.array().length + (long) (Long.BYTES + Integer.BYTES) * blockStarts.size();
  }

  private int blockCount() {
    return blockStarts.size() - 1;
  }

  public SpilledRun rewind() {
    block = -1;
    blockLength = 0;
    nextRecord = 0;
    return this;
  }

  @Override
  public boolean next() {
    if (nextRecord == blockLength) {
      if (block + 1 == blockCount()) {
        return false;
      }
      load(block + 1);
    }
    showStored(array, nextRecord);
    nextRecord = keyStart + length;
    return true;
  }

  /** Moves to the record with another's key, if there is one. Keys must be asked for in order. */
  public boolean find(Records wanted) {
    int holder = lastBlockUpTo(wanted, block);
    if (holder < 0) {
      return false;
    } else if (holder != block) {
      load(holder);
      next();
    }
    int order = compareKeys(wanted);
    while (order < 0 && nextRecord < blockLength) {
      next();
      order = compareKeys(wanted);
    }
    return order == 0;
  }

  /** The same sorted records, but those that are sought become quick to {@link #find}. */
  public Records readingAheadOf(Records records, Predicate<Records> sought) {
    return new ReadAhead(
        records,
        (record, from) -> sought.test(record) ? lastBlockUpTo(record, from) : ReadAhead.NO_BLOCK,
        number -> {
          // Only the operating system keeps these bytes, and it reads on in a longer block.
          int bytes = Math.min(lengthOf(number), READ_BLOCK_BYTES);
          file.read(blockStarts.getLong(number), new byte[bytes], bytes);
        });
  }

  /** Gives {@code from} if every later block starts after the key. */
  private int lastBlockUpTo(Records wanted, int from) {
    int low = from;
    int high = blockCount() - 1;
    // Close keys share a block, so the next block is tried before the middle one.
    for (int probe = low + 1; low < high; probe = (low + high + 1) >>> 1) {
      if (Arrays.compareUnsigned(
              firstKeys.array(),
              firstKeyStarts.getInt(probe),
              firstKeyStarts.getInt(probe + 1),
              wanted.array,
              wanted.keyStart,
              wanted.valueStart())
          <= 0) {
        low = probe;
      } else {
        high = probe - 1;
      }
    }
    return low;
  }

  private int lengthOf(int number) {
    return (int) (blockStarts.getLong(number + 1) - blockStarts.getLong(number));
  }

  private void load(int number) {
    block = number;
    blockLength = lengthOf(number);
    nextRecord = 0;
    if (blockLength > array.length) {
      array = new byte[blockLength + blockLength / 8];
    }
    file.read(blockStarts.getLong(number), array, blockLength);
  }

  @Override
  public void close() {
    file.close();
  }
}
