package dev.thaw.internal.format.parquet.read;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.format.parquet.encoding.ByteSource;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.io.InputFile;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the wanted pages of a column chunk. It uses the offset index if some rows are skipped, and
 * otherwise reads the page headers in order.
 */
final class PageSource {
  private final InputFile file;
  private final StoredColumn column;
  private final StoredRowGroup group;
  private final RoaringBitmap wanted;
  private final int readAhead;
  private final long start;
  private final long end;
  private final FileWindow window;
  private final PageDecoder decoder;
  private final @Nullable PageLocations locations;
  private long position;
  private long entriesLeft;
  private int endRow;

  PageSource(
      InputFile file,
      StoredRowGroup group,
      StoredColumn column,
      RoaringBitmap wanted,
      int readAhead) {
    ColumnChunk chunk = group.chunk(column);
    if (chunk.isSetFile_path() && !chunk.getFile_path().isEmpty()) {
      throw new UnsupportedFeatureException(
          ("File %s keeps column '%s' in another file, which Thaw does not support. Rewrite it as"
                  + " one file.")
              .formatted(file.location(), column.name()));
    }
    ColumnMetaData metadata = chunk.getMeta_data();
    InputFile.Range range = rangeOf(chunk);
    start = range.start();
    end = range.end();
    MalformedException.check(
        start > 0 && start < end && end <= file.length(), "a column chunk lies outside the file");
    this.file = file;
    this.column = column;
    this.group = group;
    this.wanted = wanted;
    this.readAhead = readAhead;
    window = new FileWindow(file, group.checksums(), readAhead, end);
    decoder = new PageDecoder(column, metadata, group.checksums().isPresent());
    locations =
        wanted.contains((long) group.firstRow(), (long) group.endRow())
            ? null
            : PageLocations.read(file, group, chunk);
    position = start;
    entriesLeft = metadata.getNum_values();
    endRow = group.firstRow();
  }

  /** The row after the last one that starts in the page returned last. */
  int endRow() {
    return endRow;
  }

  /** Whether the next page may continue the last row, as in a list without an offset index. */
  boolean rowMayContinue() {
    return locations == null && column.isRepeated() && entriesLeft > 0;
  }

  /** Returns the next page, and skips those that are known to end before {@code row}. */
  DataPage next(int row) {
    return locations == null ? walk(row) : jump(locations, locations.pageOf(row));
  }

  private DataPage walk(int row) {
    while (true) {
      MalformedException.check(position < end, "a column chunk ends before its last row");
      FileWindow.Header header = window.header(position);
      int entries = PageDecoder.entryCount(header.page());
      MalformedException.check(
          entries >= 0 && entries <= entriesLeft, "a page has more values than its chunk");
      MalformedException.check(
          header.page().getCompressed_page_size() >= 0, "a page has a negative size");
      position = header.endOffset();
      entriesLeft -= entries;
      MalformedException.check(
          position < end || entriesLeft == 0, "a column chunk ends before its last value");
      if (header.page().getType() == PageType.DICTIONARY_PAGE) {
        decoder.loadDictionary(header.page(), body(window, header));
      } else if (!column.isRepeated() && endRow + entries <= row) {
        endRow += entries;
      } else if (entries > 0) {
        DataPage page = decoder.decode(header.page(), body(window, header));
        MalformedException.check(
            page.startsRow() || endRow > group.firstRow(), "a column chunk starts inside a row");
        long rowsLeft = (long) group.endRow() - endRow - page.rowCount();
        MalformedException.check(
            entriesLeft == 0 ? rowsLeft == 0 : rowsLeft >= 0,
            "a column chunk has the wrong number of rows");
        endRow += page.rowCount();
        return page;
      }
    }
  }

  private DataPage jump(PageLocations index, int number) {
    MalformedException.check(
        index.offset(0) >= start && index.endOffset(index.count() - 1) <= end,
        "an offset index points outside its chunk");
    window.limit(endOfWantedRun(index, number));
    FileWindow.Header header = window.header(index.offset(number));
    int entries = PageDecoder.entryCount(header.page());
    MalformedException.check(
        entries > 0 && entries <= entriesLeft && header.endOffset() <= index.endOffset(number),
        "an offset index does not match its page");
    if (decoder.lacksDictionaryFor(header.page())) {
      FileWindow front = new FileWindow(file, group.checksums(), readAhead, index.offset(0));
      FileWindow.Header dictionary = front.header(start);
      decoder.loadDictionary(dictionary.page(), body(front, dictionary));
    }
    DataPage page = decoder.decode(header.page(), body(window, header));
    endRow = index.endRow(number);
    MalformedException.check(
        page.startsRow() && page.rowCount() == endRow - index.firstRow(number),
        "an offset index does not match its page's rows");
    return page;
  }

  /** Adjacent wanted pages share a read. */
  private long endOfWantedRun(PageLocations index, int first) {
    int last = first;
    while (last + 1 < index.count()
        && index.endOffset(last) - index.offset(first) < readAhead
        && wanted.intersects((long) index.firstRow(last + 1), (long) index.endRow(last + 1))) {
      last++;
    }
    return index.endOffset(last);
  }

  private static ByteSource body(FileWindow from, FileWindow.Header header) {
    return from.bytes(header.bodyOffset(), header.page().getCompressed_page_size());
  }

  static InputFile.Range rangeOf(ColumnChunk chunk) {
    ColumnMetaData metadata = chunk.getMeta_data();
    long dictionary = metadata.getDictionary_page_offset();
    long first =
        dictionary > 0
            ? Math.min(dictionary, metadata.getData_page_offset())
            : metadata.getData_page_offset();
    return new InputFile.Range(first, first + metadata.getTotal_compressed_size());
  }
}
