package dev.thaw.internal.snapshot.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.List;
import java.util.SortedMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Where each file is in a pack. The files are joined and then cut into blocks of one size, so that
 * small files are compressed together: most of their bytes are schemas and footers that repeat.
 */
final class PackIndex {
  static final int BLOCK_BYTES = 1 << 20;
  private static final int LONGS_PER_FILE = 4;

  /** A file's place among the joined files. */
  record Extent(long start, long length) {}

  // The count of blocks; where each starts and the last ends; and then, sorted by key, each file's
  // two halves of its key, start and length.
  private final LongBuffer longs;
  private final int firstFile;

  PackIndex(byte[] bytes) {
    longs = ByteBuffer.wrap(bytes).asLongBuffer();
    firstFile = (int) longs.get(0) + 2;
  }

  /** A hash of 128 bits, so that no two locations share one. */
  static UUID keyOf(String location) {
    return UUID.nameUUIDFromBytes(location.getBytes(UTF_8));
  }

  /** {@code blockStarts} ends with the end of the last block. */
  static byte[] write(List<Long> blockStarts, SortedMap<UUID, Extent> files) {
    ByteBuffer bytes =
        ByteBuffer.allocate(Long.BYTES * (1 + blockStarts.size() + LONGS_PER_FILE * files.size()));
    bytes.putLong(blockStarts.size() - 1L);
    blockStarts.forEach(bytes::putLong);
    files.forEach(
        (key, extent) ->
            bytes
                .putLong(key.getMostSignificantBits())
                .putLong(key.getLeastSignificantBits())
                .putLong(extent.start)
                .putLong(extent.length));
    return bytes.array();
  }

  /** The position of a block in the pack, which is also the end of the block before. */
  long blockStart(int block) {
    return longs.get(1 + block);
  }

  @Nullable Extent find(UUID key) {
    int low = 0;
    int high = (longs.limit() - firstFile) / LONGS_PER_FILE;
    while (low < high) {
      int middle = (low + high) >>> 1;
      int at = firstFile + middle * LONGS_PER_FILE;
      int order = new UUID(longs.get(at), longs.get(at + 1)).compareTo(key);
      if (order == 0) {
        return new Extent(longs.get(at + 2), longs.get(at + 3));
      } else if (order < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return null;
  }
}
