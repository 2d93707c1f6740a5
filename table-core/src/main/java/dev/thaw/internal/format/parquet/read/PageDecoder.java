package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.format.parquet.codec.Decompression;
import dev.thaw.internal.format.parquet.encoding.ByteSource;
import dev.thaw.internal.format.parquet.encoding.Dictionary;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.internal.format.parquet.encoding.RleDecoder;
import dev.thaw.internal.format.parquet.encoding.RleEncoder;
import dev.thaw.internal.format.parquet.encoding.ValueDecoder;
import java.util.zip.CRC32;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** Verifies, decompresses and parses a chunk's pages. Each is valid until the next is decoded. */
final class PageDecoder {
  // A larger page is accepted only if the chunk's declared size is at least as large.
  private static final int TRUSTED_PAGE_BYTES = 4 << 20;

  private final StoredColumn column;
  private final Decompression decompression;
  private final long maxPageBytes;
  private final boolean footerVerified;
  private @Nullable Dictionary dictionary;

  PageDecoder(StoredColumn column, ColumnMetaData chunk, boolean footerVerified) {
    this.footerVerified = footerVerified;
    this.column = column;
    this.decompression = new Decompression(chunk.getCodec());
    this.maxPageBytes = Math.max(TRUSTED_PAGE_BYTES, chunk.getTotal_uncompressed_size());
  }

  /** The values and nulls of a data page; 0 for any other page. */
  static int entryCount(PageHeader header) {
    return switch (header.getType()) {
      case DATA_PAGE -> header.getData_page_header().getNum_values();
      case DATA_PAGE_V2 -> header.getData_page_header_v2().getNum_values();
      case DICTIONARY_PAGE, INDEX_PAGE -> 0;
    };
  }

  boolean lacksDictionaryFor(PageHeader header) {
    return dictionary == null && usesDictionary(encoding(header));
  }

  private static Encoding encoding(PageHeader header) {
    return header.getType() == PageType.DATA_PAGE
        ? header.getData_page_header().getEncoding()
        : header.getData_page_header_v2().getEncoding();
  }

  private static boolean usesDictionary(Encoding encoding) {
    return encoding == Encoding.PLAIN_DICTIONARY || encoding == Encoding.RLE_DICTIONARY;
  }

  void loadDictionary(PageHeader header, ByteSource body) {
    MalformedException.check(
        header.getType() == PageType.DICTIONARY_PAGE && dictionary == null,
        "a dictionary is missing or misplaced");
    verify(header, body);
    DictionaryPageHeader page = header.getDictionary_page_header();
    MalformedException.check(
        page.getEncoding() == Encoding.PLAIN || usesDictionary(page.getEncoding()),
        "a dictionary has an unknown encoding");
    ByteSource content = decompression.decompress(body, header.getUncompressed_page_size());
    dictionary = new Dictionary(column.physical(), column.width(), content, page.getNum_values());
  }

  DataPage decode(PageHeader header, ByteSource body) {
    verify(header, body);
    return header.getType() == PageType.DATA_PAGE ? version1(header, body) : version2(header, body);
  }

  private void verify(PageHeader header, ByteSource body) {
    MalformedException.check(
        header.getUncompressed_page_size() <= maxPageBytes, "a page is larger than its chunk");
    if (header.isSetCrc()) {
      CRC32 crc = new CRC32();
      crc.update(body.data(), body.position(), body.remaining());
      MalformedException.check(
          (int) crc.getValue() == header.getCrc(), "a page fails its checksum");
    }
  }

  private DataPage version1(PageHeader header, ByteSource body) {
    DataPageHeader page = header.getData_page_header();
    int count = page.getNum_values();
    ByteSource content = decompression.decompress(body, header.getUncompressed_page_size());
    RleDecoder repetitions =
        version1Levels(page.getRepetition_level_encoding(), column.maxRepetition(), content, count);
    if (!footerVerified && column.maxDefinition() == 0) {
      LevelChecks.checkOnlyValues(content, column, page.getEncoding(), count);
    } else if (!footerVerified && page.getDefinition_level_encoding() == Encoding.RLE) {
      ByteSource ahead = content.duplicate();
      LevelChecks.checkWidth(ahead.slice(ahead.readInt()), column.maxDefinition(), count);
    }
    RleDecoder definitions =
        version1Levels(page.getDefinition_level_encoding(), column.maxDefinition(), content, count);
    return new DataPage(
        column, count, repetitions, definitions, () -> values(page.getEncoding(), content, count));
  }

  private static RleDecoder version1Levels(
      Encoding encoding, int max, ByteSource content, int count) {
    if (max == 0) {
      return RleDecoder.zeros();
    } else if (encoding == Encoding.BIT_PACKED) {
      return RleDecoder.ofBitPacked(content, count, RleEncoder.bitWidth(max));
    }
    MalformedException.check(encoding == Encoding.RLE, "levels have an unknown encoding");
    return levels(content.slice(content.readInt()), max);
  }

  private DataPage version2(PageHeader header, ByteSource body) {
    DataPageHeaderV2 page = header.getData_page_header_v2();
    int count = page.getNum_values();
    RleDecoder repetitions =
        levels(body.slice(page.getRepetition_levels_byte_length()), column.maxRepetition());
    ByteSource definitionBytes = body.slice(page.getDefinition_levels_byte_length());
    if (column.maxDefinition() == 0) {
      LevelChecks.checkNoNulls(page.getNum_nulls());
    } else {
      LevelChecks.checkWidth(definitionBytes, column.maxDefinition(), count);
    }
    RleDecoder definitions = levels(definitionBytes, column.maxDefinition());
    int size =
        header.getUncompressed_page_size()
            - page.getRepetition_levels_byte_length()
            - page.getDefinition_levels_byte_length();
    boolean compressed = !page.isSetIs_compressed() || page.isIs_compressed();
    MalformedException.check(compressed || size == body.remaining(), "a page's two sizes differ");
    return new DataPage(
        column,
        count,
        repetitions,
        definitions,
        () ->
            values(
                page.getEncoding(),
                compressed ? decompression.decompress(body, size) : body,
                count));
  }

  private static RleDecoder levels(ByteSource source, int max) {
    return max == 0 ? RleDecoder.zeros() : new RleDecoder(source, RleEncoder.bitWidth(max));
  }

  private ValueDecoder values(Encoding encoding, ByteSource content, int count) {
    if (content.remaining() == 0) {
      // A page of nulls may lack even the header of its encoding.
      return ValueDecoder.of(Encoding.PLAIN, column.physical(), column.width(), content, count);
    } else if (!usesDictionary(encoding)) {
      return ValueDecoder.of(encoding, column.physical(), column.width(), content, count);
    } else if (dictionary == null) {
      throw new MalformedException("a dictionary is missing");
    }
    return dictionary.decoder(content);
  }
}
