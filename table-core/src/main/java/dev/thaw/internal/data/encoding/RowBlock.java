package dev.thaw.internal.data.encoding;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.schema.StructType;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;

/**
 * Consecutive rows in the bytes of {@link RowCodec}. They are converted column by column, so that
 * each type is checked once and not per row. Rows with a nested column are converted one by one.
 */
public final class RowBlock {
  private final ByteBuilder bytes = new ByteBuilder();
  // The offset of each row, then the total length.
  private final IntArrayList starts = IntArrayList.of(0);
  private final boolean nested;
  private final int maxRows;

  public RowBlock(StructType columns) {
    nested = columns.fields().stream().anyMatch(field -> field.type().isNested());
    maxRows = (int) Math.min(Batch.MAX_ROWS, 1 + Batch.MAX_BYTES / bytesOfNullRow(columns));
  }

  /** A null is one byte here, but takes a whole slot in a batch. */
  private static long bytesOfNullRow(StructType columns) {
    Batch batch = Batch.empty(columns);
    for (int i = 0; i < batch.columnCount(); i++) {
      batch.column(i).appendNull();
    }
    return Math.max(1, batch.usedBytes());
  }

  public int size() {
    return starts.size() - 1;
  }

  /** Whether it holds a full batch. */
  public boolean isFull() {
    return size() >= maxRows || bytes.length() >= Batch.MAX_BYTES;
  }

  public void add(byte[] row, int start, int length) {
    bytes.put(row, start, length);
    starts.add(bytes.length());
  }

  public void copyRow(int row, ByteBuilder out) {
    out.put(bytes.array(), starts.getInt(row), starts.getInt(row + 1) - starts.getInt(row));
  }

  /** Replaces the content with a batch's rows. */
  public void encode(Batch batch) {
    clear();
    if (nested) {
      for (int row = 0; row < batch.size(); row++) {
        RowCodec.encode(batch, row, bytes);
        starts.add(bytes.length());
      }
      return;
    }
    int[] lengths = new int[batch.size()];
    for (int i = 0; i < batch.columnCount(); i++) {
      ColumnCodec.addLengths(batch.column(i), lengths);
    }
    for (int length : lengths) {
      bytes.extend(length);
      starts.add(bytes.length());
    }
    int[] offsets = Arrays.copyOf(starts.elements(), size());
    for (int i = 0; i < batch.columnCount(); i++) {
      ColumnCodec.encode(batch.column(i), bytes.array(), offsets);
    }
  }

  /** Moves the rows to the end of a batch. */
  public void drainTo(Batch batch) {
    int[] offsets = Arrays.copyOf(starts.elements(), size());
    if (nested) {
      ByteReader reader = new ByteReader();
      for (int offset : offsets) {
        RowCodec.decode(reader.over(bytes.array(), offset), batch);
      }
    } else {
      for (int i = 0; i < batch.columnCount(); i++) {
        ColumnCodec.decode(bytes.array(), offsets, batch.column(i));
      }
      batch.endRows(size());
    }
    clear();
  }

  private void clear() {
    bytes.truncate(0);
    starts.size(1);
  }
}
