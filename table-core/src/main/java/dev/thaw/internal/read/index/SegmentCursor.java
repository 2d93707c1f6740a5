package dev.thaw.internal.read.index;

import dev.thaw.internal.data.encoding.ByteReader;
import java.io.IOException;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/** Reads rows of segments by position. Ascending positions share reads. */
final class SegmentCursor {
  private static final int MAX_BYTES_AHEAD = 1 << 17;

  /** Opens the file of a segment, and keeps owning it. */
  interface Channels {
    FileChannel of(Segment segment) throws IOException;
  }

  private final Channels channels;
  private final IndexedRow row = new IndexedRow();
  private final ByteReader reader = new ByteReader();
  private @Nullable Segment segment;
  // The blocks in row.bytes.
  private int firstBuffered;
  private int endBuffered;
  private int block;
  private int blockEnd;

  SegmentCursor(Channels channels) {
    this.channels = channels;
  }

  /** Returns null if the segment lacks the position, as it does the rows of other shares. */
  @SuppressWarnings("ReferenceEquality") // A segment that was written again is another one.
  @Nullable IndexedRow seek(Segment wanted, int position) throws IOException {
    int[] firsts = wanted.firstPositions();
    boolean same = wanted == segment;
    if (!same
        || position < row.position
        || (block + 1 < firsts.length && position >= firsts[block + 1])) {
      int found = wanted.blockOf(position);
      if (found < 0) {
        return null;
      }
      // Until the block has been checked, the buffer belongs to no segment.
      segment = null;
      enter(wanted, found, same);
      segment = wanted;
    }
    while (row.position < position && row.end < blockEnd) {
      reader.over(row.bytes, row.end);
      row.position = firsts[block] + reader.getCount();
      int keyLength = reader.getCount();
      int rowLength = reader.getCount();
      row.keyStart = reader.skip(0);
      row.rowStart = row.keyStart + keyLength;
      row.end = row.rowStart + rowLength;
    }
    return row.position == position ? row : null;
  }

  private void enter(Segment wanted, int number, boolean same) throws IOException {
    long[] offsets = wanted.offsets();
    if (!same || number < firstBuffered || number >= endBuffered) {
      boolean follows = same && number >= endBuffered && number <= endBuffered + 1;
      fill(wanted, number, follows ? 2 * (endBuffered - firstBuffered) : 1);
    }
    int start = (int) (offsets[number] - offsets[firstBuffered]);
    int end = (int) (offsets[number + 1] - offsets[firstBuffered]);
    Segment.check(wanted.path(), offsets[number], row.bytes, start, end);
    block = number;
    blockEnd = end - Integer.BYTES;
    row.position = -1;
    row.end = start;
  }

  private void fill(Segment wanted, int first, int blocks) throws IOException {
    long[] offsets = wanted.offsets();
    firstBuffered = first;
    endBuffered = first + 1;
    while (endBuffered < Math.min(first + blocks, wanted.blockCount())
        && offsets[endBuffered + 1] - offsets[first] <= MAX_BYTES_AHEAD) {
      endBuffered++;
    }
    int length = (int) (offsets[endBuffered] - offsets[first]);
    if (length > row.bytes.length) {
      row.bytes = new byte[length + length / 4];
    }
    Segment.readFully(channels.of(wanted), offsets[first], row.bytes, length);
  }
}
