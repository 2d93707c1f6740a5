package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.format.parquet.encoding.ByteSource;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.internal.format.parquet.encoding.Thrift;
import dev.thaw.io.InputFile;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageLocation;
import org.jspecify.annotations.Nullable;

/** A chunk's offset index, with rows counted from the start of the file. */
final class PageLocations {
  private final List<PageLocation> pages;
  private final int[] firstRows;

  private PageLocations(List<PageLocation> pages, StoredRowGroup group) {
    this.pages = pages;
    firstRows = new int[pages.size() + 1];
    long previous = -1;
    for (int i = 0; i < pages.size(); i++) {
      long row = pages.get(i).getFirst_row_index();
      MalformedException.check(
          (i == 0 ? row == 0 : row >= previous && offset(i) >= endOffset(i - 1))
              && row <= group.rowCount()
              && endOffset(i) > offset(i),
          "an offset index is out of order");
      firstRows[i] = group.firstRow() + (int) row;
      previous = row;
    }
    firstRows[pages.size()] = group.endRow();
  }

  /** Returns null if the chunk has no offset index. */
  static @Nullable PageLocations read(InputFile file, StoredRowGroup group, ColumnChunk chunk) {
    if (chunk.getOffset_index_offset() <= 0 || chunk.getOffset_index_length() <= 0) {
      return null;
    }
    ByteSource bytes =
        indexBytes(file, group, chunk.getOffset_index_offset(), chunk.getOffset_index_length());
    List<PageLocation> pages = Thrift.read(bytes, new OffsetIndex()).getPage_locations();
    return pages.isEmpty() ? null : new PageLocations(pages, group);
  }

  static ByteSource indexBytes(InputFile file, StoredRowGroup group, long offset, int length) {
    MalformedException.check(length <= Thrift.MAX_BYTES, "a page index has an impossible length");
    ByteSource bytes = new ByteSource(file.read(offset, length));
    group.checksums().verify(offset, bytes, "a page index fails its checksum");
    return bytes;
  }

  int count() {
    return pages.size();
  }

  /** The page that holds a row of this row group. */
  int pageOf(int row) {
    int found = Arrays.binarySearch(firstRows, row);
    int page = found >= 0 ? found : -found - 2;
    while (endRow(page) == row) {
      page++;
    }
    return page;
  }

  int firstRow(int page) {
    return firstRows[page];
  }

  int endRow(int page) {
    return firstRows[page + 1];
  }

  long offset(int page) {
    return pages.get(page).getOffset();
  }

  long endOffset(int page) {
    return offset(page) + pages.get(page).getCompressed_page_size();
  }
}
