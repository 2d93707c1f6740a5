package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.format.parquet.encoding.ByteSource;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.internal.format.parquet.encoding.Thrift;
import dev.thaw.io.InputFile;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** Value ranges from a chunk's statistics and column index. The index is read on first use. */
final class ChunkRanges {
  record PageRange(ValueRange range, int endRow) {}

  private record Pages(ColumnIndex index, PageLocations locations) {}

  private final InputFile file;
  private final StoredRowGroup group;
  private final ColumnChunk chunk;
  private final RangeDecoder decoder;
  private final ValueRange whole;
  private boolean pagesRead;
  private @Nullable Pages pages;

  ChunkRanges(InputFile file, StoredRowGroup group, ColumnChunk chunk, RangeDecoder decoder) {
    this.file = file;
    this.group = group;
    this.chunk = chunk;
    this.decoder = decoder;
    Statistics statistics = chunk.getMeta_data().getStatistics();
    whole = statistics == null ? ValueRange.ANY : decoder.ofChunk(statistics, group.rowCount());
  }

  ValueRange ofChunk() {
    return whole;
  }

  /** The range of the page that holds a row. */
  PageRange at(int row) {
    if (!pagesRead) {
      pages = readPages();
      pagesRead = true;
    }
    if (pages == null) {
      return new PageRange(whole, group.endRow());
    }
    int page = pages.locations().pageOf(row);
    int endRow = pages.locations().endRow(page);
    return new PageRange(
        decoder.ofPage(pages.index(), page, endRow - pages.locations().firstRow(page)), endRow);
  }

  private @Nullable Pages readPages() {
    if (chunk.getColumn_index_offset() <= 0 || chunk.getColumn_index_length() <= 0) {
      return null;
    }
    PageLocations locations = PageLocations.read(file, group, chunk);
    if (locations == null || locations.count() == 1) {
      return null;
    }
    ByteSource bytes =
        PageLocations.indexBytes(
            file, group, chunk.getColumn_index_offset(), chunk.getColumn_index_length());
    ColumnIndex index = Thrift.read(bytes, new ColumnIndex());
    int count = locations.count();
    MalformedException.check(
        index.getNull_pagesSize() == count
            && index.getMin_valuesSize() == count
            && index.getMax_valuesSize() == count,
        "a column index does not match its offset index");
    return new Pages(index, locations);
  }
}
