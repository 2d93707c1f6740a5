package dev.thaw.internal.format.puffin;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.ThawException;
import dev.thaw.error.UnsupportedFeatureException;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A {@code deletion-vector-v1} blob: length, magic number, 32-bit bitmaps keyed by their high bits,
 * and a checksum. The framing is big-endian and the bitmaps are little-endian.
 */
record VectorBlob(String location, long offset) {
  private static final int MAGIC = 0xD1D33964;
  private static final int FRAME_BYTES = 2 * Integer.BYTES;
  private static final int EMPTY_BYTES = FRAME_BYTES + Integer.BYTES + Long.BYTES;

  byte[] encode(RoaringBitmap positions) {
    checkRange(0, positions);
    RoaringBitmap compact = positions.clone();
    compact.runOptimize();
    int size =
        EMPTY_BYTES + (compact.isEmpty() ? 0 : Integer.BYTES + compact.serializedSizeInBytes());
    ByteBuffer blob = ByteBuffer.allocate(size).putInt(size - FRAME_BYTES).putInt(MAGIC);
    blob.order(ByteOrder.LITTLE_ENDIAN).putLong(compact.isEmpty() ? 0 : 1);
    if (!compact.isEmpty()) {
      compact.serialize(blob.putInt(0));
    }
    return blob.order(ByteOrder.BIG_ENDIAN)
        .putInt(size - Integer.BYTES, checksum(blob.array()))
        .array();
  }

  RoaringBitmap decode(byte[] bytes) {
    ByteBuffer blob = ByteBuffer.wrap(bytes);
    if (bytes.length < EMPTY_BYTES || blob.getInt() != bytes.length - FRAME_BYTES) {
      throw corrupt("does not have the " + bytes.length + " bytes that its manifest gives", null);
    } else if (blob.getInt() != MAGIC) {
      throw corrupt("lacks its magic number", null);
    } else if (blob.getInt(bytes.length - Integer.BYTES) != checksum(bytes)) {
      throw corrupt("fails its checksum", null);
    }
    try {
      return bitmaps(
          new DataInputStream(
              new ByteArrayInputStream(bytes, blob.position(), blob.remaining() - Integer.BYTES)));
    } catch (ThawException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw corrupt("is not a Roaring bitmap", e);
    }
  }

  private RoaringBitmap bitmaps(DataInputStream in) throws IOException {
    RoaringBitmap positions = new RoaringBitmap();
    for (long left = Long.reverseBytes(in.readLong()); left != 0; left--) {
      int highBits = Integer.reverseBytes(in.readInt());
      RoaringBitmap bitmap = new RoaringBitmap();
      bitmap.deserialize(in);
      if (!bitmap.validate()) {
        throw corrupt("holds a malformed bitmap", null);
      }
      checkRange(highBits, bitmap);
      positions.or(bitmap);
    }
    if (in.available() > 0) {
      throw corrupt("has bytes after its last bitmap", null);
    }
    return positions;
  }

  private void checkRange(int highBits, RoaringBitmap bitmap) {
    if (!bitmap.isEmpty() && (highBits != 0 || bitmap.last() < 0)) {
      long position = (long) highBits << 32 | Integer.toUnsignedLong(bitmap.last());
      throw new UnsupportedFeatureException(
          ("A deletion vector in %s names position %s, but data files of 2^31 rows or more are not"
                  + " supported. Rewrite the data file into smaller ones.")
              .formatted(location, Long.toUnsignedString(position)));
    }
  }

  private static int checksum(byte[] blob) {
    CRC32 crc = new CRC32();
    crc.update(blob, Integer.BYTES, blob.length - FRAME_BYTES);
    return (int) crc.getValue();
  }

  private CorruptFileException corrupt(String problem, @Nullable Throwable cause) {
    return new CorruptFileException(
        location, "the deletion vector at offset " + offset + " " + problem, cause);
  }
}
