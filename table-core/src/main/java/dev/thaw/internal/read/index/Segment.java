package dev.thaw.internal.read.index;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.ByteReader;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * The keys and rows of one data file, in a local file. A data file never changes, so its segment is
 * never stale, and any later process may use it.
 *
 * <p>The file holds blocks of rows in order of position, then each block's first position and
 * length, and then the number of blocks. Blocks and that table each end in a checksum.
 *
 * @param offsets of each block, and then of the table
 */
record Segment(Path path, int[] firstPositions, long[] offsets) {
  /** Part of each segment's name. Raise it when the format changes. */
  static final int FORMAT = 1;

  private static final int BLOCK_BYTES = 1 << 10;
  private static final int NEARBY_BLOCKS = 16;
  private static final int BUFFER_BYTES = 1 << 16;
  private static final int TABLE_ENTRY_BYTES = 2 * Integer.BYTES;

  int blockCount() {
    return firstPositions.length;
  }

  /** The block that would hold a position, or -1. Rows are of similar size, so a guess is close. */
  int blockOf(int position) {
    int last = blockCount() - 1;
    if (last < 0 || position >= firstPositions[last]) {
      return last;
    }
    int guess = (int) ((long) position * last / Math.max(1, firstPositions[last]));
    int from = Math.max(0, guess - NEARBY_BLOCKS);
    int to = Math.min(last, guess + NEARBY_BLOCKS);
    boolean nearby = firstPositions[from] <= position && position < firstPositions[to];
    int found =
        Arrays.binarySearch(firstPositions, nearby ? from : 0, nearby ? to : last, position);
    return found < 0 ? -found - 2 : found;
  }

  long diskBytes() {
    return offsets[blockCount()] + (long) TABLE_ENTRY_BYTES * (blockCount() + 1);
  }

  /** Fails if the file's table is damaged. Blocks are checked each time that they are read. */
  static Segment open(Path path, FileChannel file) throws IOException {
    long size = file.size();
    byte[] last = new byte[Integer.BYTES];
    readFully(file, size - Integer.BYTES, last, last.length);
    int blocks = ByteReader.intAt(last, 0);
    long tableBytes = (long) TABLE_ENTRY_BYTES * blocks + Integer.BYTES;
    long tableStart = size - Integer.BYTES - tableBytes;
    if (blocks < 0
        || tableStart < (long) blocks * Integer.BYTES
        || blocks > size / BLOCK_BYTES + 1) {
      throw new IOException("its end is damaged");
    }
    byte[] table = new byte[(int) tableBytes];
    readFully(file, tableStart, table, table.length);
    check(path, tableStart, table, 0, table.length);
    Segment segment = new Segment(path, new int[blocks], new long[blocks + 1]);
    for (int i = 0; i < blocks; i++) {
      segment.firstPositions[i] = ByteReader.intAt(table, TABLE_ENTRY_BYTES * i);
      segment.offsets[i + 1] =
          segment.offsets[i] + ByteReader.intAt(table, TABLE_ENTRY_BYTES * i + Integer.BYTES);
    }
    return segment;
  }

  static void readFully(FileChannel file, long offset, byte[] into, int length) throws IOException {
    ByteBuffer buffer = ByteBuffer.wrap(into, 0, length);
    while (buffer.hasRemaining()) {
      if (offset < 0 || file.read(buffer, offset + buffer.position()) < 0) {
        throw new EOFException("it is cut short");
      }
    }
  }

  /** Checks bytes that end in their checksum, and were read from this offset. */
  static void check(Path path, long offset, byte[] bytes, int start, int end) throws IOException {
    int last = end - Integer.BYTES;
    if (checksum(path, offset, bytes, start, last) != ByteReader.intAt(bytes, last)) {
      throw new IOException("its checksum at byte " + offset + " is wrong");
    }
  }

  /** Includes the path and offset, so that intact bytes in the wrong place fail too. */
  private static int checksum(Path path, long offset, byte[] bytes, int start, int end) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, start, end - start);
    return (int) crc.getValue() ^ (int) HashCommon.murmurHash3(offset + 31L * path.hashCode());
  }

  /** Writes a segment's bytes. */
  static final class Writer {
    private final Path path;
    private final OutputStream out;
    private final ByteBuilder pending = new ByteBuilder();
    private final IntArrayList firstPositions = new IntArrayList();
    private final LongArrayList offsets = LongArrayList.of(0);
    private int blockStart;

    /** {@code path} is where the bytes will be once they are complete. */
    Writer(Path path, OutputStream out) {
      this.path = path;
      this.out = out;
    }

    long length() {
      return offsets.getLong(offsets.size() - 1);
    }

    /** Rows must come in order of position. */
    void add(IndexedRow row) throws IOException {
      if (pending.length() == blockStart) {
        firstPositions.add(row.position);
      }
      pending.putCount(row.position - firstPositions.getInt(firstPositions.size() - 1));
      pending.putCount(row.rowStart - row.keyStart);
      pending.putCount(row.end - row.rowStart);
      pending.put(row.bytes, row.keyStart, row.end - row.keyStart);
      if (pending.length() - blockStart >= BLOCK_BYTES) {
        endBlock();
      }
    }

    private void endBlock() throws IOException {
      putChecksum();
      offsets.add(length() + pending.length() - blockStart);
      if (pending.length() >= BUFFER_BYTES) {
        out.write(pending.array(), 0, pending.length());
        pending.truncate(0);
      }
      blockStart = pending.length();
    }

    private void putChecksum() {
      pending.putInt(checksum(path, length(), pending.array(), blockStart, pending.length()));
    }

    Segment finish() throws IOException {
      if (pending.length() > blockStart) {
        endBlock();
      }
      for (int i = 0; i < firstPositions.size(); i++) {
        pending.putInt(firstPositions.getInt(i));
        pending.putInt((int) (offsets.getLong(i + 1) - offsets.getLong(i)));
      }
      putChecksum();
      pending.putInt(firstPositions.size());
      out.write(pending.array(), 0, pending.length());
      return new Segment(path, firstPositions.toIntArray(), offsets.toLongArray());
    }
  }
}
