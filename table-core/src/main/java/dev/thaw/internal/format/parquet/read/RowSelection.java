package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.data.vector.Batch;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/** The wanted rows to read next, as runs of consecutive rows. */
final class RowSelection {
  private final RoaringBitmap rows;
  private final PeekableIntIterator rest;
  private final int[] starts;
  private final int[] ends;
  private int runCount;
  private int rowCount;

  RowSelection(RoaringBitmap rows) {
    this.rows = rows;
    this.rest = rows.getIntIterator();
    starts = new int[Math.min(Batch.MAX_ROWS, rows.getCardinality())];
    ends = new int[starts.length];
  }

  boolean hasNext() {
    return rest.hasNext();
  }

  int nextRow() {
    return rest.peekNext();
  }

  /** Selects the next {@code most} wanted rows, or fewer if they reach {@code limit}. */
  void advance(int most, int limit) {
    int first = nextRow();
    int end = first + Math.min(most, limit - first);
    runCount = 0;
    if (rows.contains((long) first, (long) end)) {
      starts[0] = first;
      ends[runCount++] = end;
      rowCount = end - first;
      rest.advanceIfNeeded(end);
      return;
    }
    for (rowCount = 0; rowCount < most && rest.hasNext() && rest.peekNext() < limit; rowCount++) {
      int row = rest.next();
      if (runCount == 0 || ends[runCount - 1] != row) {
        starts[runCount++] = row;
      }
      ends[runCount - 1] = row + 1;
    }
  }

  int rowCount() {
    return rowCount;
  }

  int runCount() {
    return runCount;
  }

  int start(int run) {
    return starts[run];
  }

  int end(int run) {
    return ends[run];
  }
}
