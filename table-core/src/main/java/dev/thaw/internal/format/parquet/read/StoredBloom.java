package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.format.parquet.encoding.BloomFilter;
import dev.thaw.internal.format.parquet.encoding.ByteSource;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.internal.format.parquet.encoding.ParquetChecksums;
import dev.thaw.internal.format.parquet.encoding.Thrift;
import dev.thaw.io.InputFile;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.ColumnMetaData;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where a column chunk's bloom filter is.
 *
 * @param length with the header; 0 in older files, where only the header tells
 */
record StoredBloom(long offset, int length) {
  private static final Logger LOG = LoggerFactory.getLogger(StoredBloom.class);
  private static final int MAX_HEADER_BYTES = 256;

  /** Returns null if the chunk has no filter, or one that is too large to hold. */
  static @Nullable StoredBloom of(ColumnMetaData chunk) {
    return chunk.getBloom_filter_offset() > 0
            && chunk.getBloom_filter_length() <= BloomFilter.MAX_BYTES + MAX_HEADER_BYTES
        ? new StoredBloom(chunk.getBloom_filter_offset(), chunk.getBloom_filter_length())
        : null;
  }

  InputFile.Range range() {
    return new InputFile.Range(offset, offset + length);
  }

  /** Returns null if the filter cannot be used. The rows are still right without it. */
  @Nullable BloomFilter read(InputFile file, ParquetChecksums checksums) {
    try {
      return readOrFail(file, checksums);
    } catch (MalformedException e) {
      LOG.warn(
          "Ignoring the bloom filter at offset {} of {}: {}",
          offset,
          file.location(),
          e.getMessage());
      return null;
    }
  }

  private @Nullable BloomFilter readOrFail(InputFile file, ParquetChecksums checksums) {
    long room = file.length() - offset;
    MalformedException.check(room > 0 && length >= 0 && length <= room, "it is outside the file");
    ByteSource bytes =
        new ByteSource(
            file.read(offset, length > 0 ? length : (int) Math.min(room, MAX_HEADER_BYTES)));
    checksums.verify(offset, bytes, "it fails its checksum");
    BloomFilterHeader header = Thrift.read(bytes, new BloomFilterHeader());
    int size = header.getNumBytes();
    if (!header.getAlgorithm().isSetBLOCK()
        || !header.getHash().isSetXXHASH()
        || !header.getCompression().isSetUNCOMPRESSED()
        || size > BloomFilter.MAX_BYTES) {
      return null;
    }
    MalformedException.check(
        size > 0
            && size % BloomFilter.BLOCK_BYTES == 0
            && (length > 0 ? size == bytes.remaining() : size <= room - bytes.position()),
        "its header has a wrong size");
    BloomFilter filter =
        new BloomFilter(
            length > 0 ? bytes : new ByteSource(file.read(offset + bytes.position(), size)));
    // Other writers' filters have no checksum, so one that is all zeros is taken as damaged.
    return checksums.isPresent() || filter.fill() > 0 ? filter : null;
  }
}
