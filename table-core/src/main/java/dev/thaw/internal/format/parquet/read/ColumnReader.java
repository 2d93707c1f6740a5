package dev.thaw.internal.format.parquet.read;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import org.jspecify.annotations.Nullable;

/** Reads one stored column across row groups. */
final class ColumnReader {
  private final StoredColumn column;
  private final boolean decodesValues;
  private final Levels levels;
  private @Nullable ChunkReader chunk;

  ColumnReader(StoredColumn column, boolean decodesValues) {
    this.column = column;
    this.decodesValues = decodesValues;
    this.levels = new Levels(column);
  }

  StoredColumn column() {
    return column;
  }

  void start(PageSource pages) {
    chunk = new ChunkReader(column, pages);
  }

  private boolean variesInSize() {
    return column.isRepeated() || (decodesValues && column.width() == 0);
  }

  /** The bytes to expect per row, from {@code row} up to {@link #estimateEnd}. */
  long estimateRowBytes(int row) {
    try {
      if (!variesInSize()) {
        return Math.max(Integer.BYTES, column.width());
      }
      DataPage page = requireNonNull(chunk).seek(row);
      return page.entriesPerRow()
          * (Integer.BYTES + (decodesValues ? (long) page.expectedWidth() : 0));
    } catch (MalformedException e) {
      throw inColumn(e);
    }
  }

  int estimateEnd() {
    return variesInSize() ? requireNonNull(chunk).pageEndRow() : Integer.MAX_VALUE;
  }

  /** Reads the selected rows. The levels are valid until the next call. */
  Levels read(RowSelection rows, @Nullable Vector values) {
    ChunkReader reader = requireNonNull(chunk);
    levels.clear();
    try {
      for (int run = 0; run < rows.runCount(); run++) {
        reader.read(rows.start(run), rows.end(run), levels, values);
      }
    } catch (MalformedException e) {
      throw inColumn(e);
    }
    return levels;
  }

  private MalformedException inColumn(MalformedException failure) {
    return new MalformedException(
        "in column '" + column.name() + "', " + failure.getMessage(), failure);
  }
}
