package dev.thaw.internal.format.parquet.write;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.format.parquet.codec.Compression;
import dev.thaw.internal.format.parquet.encoding.Thrift;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.PageType;

/** The finished pages of a column chunk, held until its row group ends. */
final class ChunkPages {
  private static final int HEAP_PER_PAGE = 80;

  private record Page(byte[] header, byte[] body, int rawBodySize, int rows) {
    int size() {
      return header.length + body.length;
    }
  }

  private final WrittenColumn column;
  private final Compression compression;
  private final List<Page> pages = new ArrayList<>();
  private final ColumnIndexBuilder columnIndex;
  private ValueStats stats = ValueStats.EMPTY;
  private int encodedPages;
  private long size;

  ChunkPages(WrittenColumn column, Compression compression) {
    this.column = column;
    this.compression = compression;
    this.columnIndex = new ColumnIndexBuilder(column);
  }

  long size() {
    return size;
  }

  long heapBytes() {
    return size + (long) HEAP_PER_PAGE * pages.size() + columnIndex.heapBytes() + stats.heapBytes();
  }

  void add(ByteBuilder content, boolean usesDictionary, int rows, ValueStats pageStats) {
    Encoding encoding = usesDictionary ? Encoding.RLE_DICTIONARY : Encoding.PLAIN;
    PageHeader header =
        new PageHeader()
            .setType(PageType.DATA_PAGE)
            .setData_page_header(
                new DataPageHeader(
                    Math.toIntExact(pageStats.count()), encoding, Encoding.RLE, Encoding.RLE));
    Page page = compress(header, content, rows);
    pages.add(page);
    size += page.size();
    encodedPages += usesDictionary ? 1 : 0;
    columnIndex.add(pageStats);
    stats = stats.plus(pageStats);
  }

  private Page compress(PageHeader header, ByteBuilder content, int rows) {
    byte[] body = compression.compress(content);
    CRC32 crc = new CRC32();
    crc.update(body);
    header
        .setUncompressed_page_size(content.length())
        .setCompressed_page_size(body.length)
        .setCrc((int) crc.getValue());
    return new Page(Thrift.toBytes(header), body, content.length(), rows);
  }

  WrittenChunk writeTo(FileOutput out, DictionaryEncoder dictionary) {
    long start = out.position();
    ColumnMetaData metadata = describe();
    long rawSize = 0;
    if (encodedPages > 0) {
      PageHeader header =
          new PageHeader()
              .setType(PageType.DICTIONARY_PAGE)
              .setDictionary_page_header(
                  new DictionaryPageHeader(dictionary.count(), Encoding.PLAIN));
      metadata.setDictionary_page_offset(start);
      rawSize += write(compress(header, dictionary.entries(), 0), out);
    }
    metadata.setData_page_offset(out.position());
    OffsetIndex offsets = new OffsetIndex();
    long firstRow = 0;
    for (Page page : pages) {
      offsets.addToPage_locations(new PageLocation(out.position(), page.size(), firstRow));
      rawSize += write(page, out);
      firstRow += page.rows();
    }
    metadata.setTotal_uncompressed_size(rawSize).setTotal_compressed_size(out.position() - start);
    return new WrittenChunk(
        new ColumnChunk(0).setMeta_data(metadata),
        columnIndex.build(),
        Thrift.toBytes(offsets),
        pages.size());
  }

  ValueStats stats() {
    return stats;
  }

  /** Returns the page's size before compression. */
  private static long write(Page page, FileOutput out) {
    out.writeWithChecksum(page.header());
    out.write(page.body());
    return (long) page.header().length + page.rawBodySize();
  }

  private ColumnMetaData describe() {
    ColumnMetaData metadata =
        new ColumnMetaData()
            .setType(column.physical().toThrift())
            .setPath_in_schema(column.path())
            .setCodec(compression.codec())
            .setNum_values(stats.count())
            .setStatistics(Bounds.statistics(column, stats));
    metadata.addToEncodings(Encoding.PLAIN);
    metadata.addToEncodings(Encoding.RLE);
    if (encodedPages > 0) {
      metadata.addToEncodings(Encoding.RLE_DICTIONARY);
      metadata.addToEncoding_stats(
          new PageEncodingStats(PageType.DICTIONARY_PAGE, Encoding.PLAIN, 1));
      metadata.addToEncoding_stats(
          new PageEncodingStats(PageType.DATA_PAGE, Encoding.RLE_DICTIONARY, encodedPages));
    }
    // Readers filter by the dictionary alone unless the footer lists pages that do not use it.
    if (pages.size() > encodedPages) {
      metadata.addToEncoding_stats(
          new PageEncodingStats(PageType.DATA_PAGE, Encoding.PLAIN, pages.size() - encodedPages));
    }
    return metadata;
  }

  /**
   * The metadata of a written column chunk, kept until the end of the file is written.
   *
   * @param columnIndex serialized; empty if the chunk has none
   * @param offsetIndex serialized
   */
  record WrittenChunk(ColumnChunk chunk, byte[] columnIndex, byte[] offsetIndex, int pages) {}
}
