package dev.thaw.internal.format.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.internal.base.path.UniqueIds;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.apache.avro.file.Codec;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DeflateCodec;

/**
 * CRC-32C checksums for the parts of a data or delete file that Avro does not check, stored where
 * other readers ignore them. The schema's checksum is in the sync marker, which may be any 16
 * bytes. A deflate block's follows the compressed stream, where Avro's Python library also leaves
 * extra bytes.
 */
final class AvroChecksums {
  private static final byte[] SIGNATURE = "Thaw-1".getBytes(UTF_8);
  private static final int CHECKSUM_AT = DataFileConstants.SYNC_SIZE - Integer.BYTES;

  private AvroChecksums() {}

  /** A signature, random bytes so that no row contains the marker, and the checksum. */
  static byte[] newMarker(String schema) {
    return ByteBuffer.allocate(DataFileConstants.SYNC_SIZE)
        .put(SIGNATURE)
        .putLong(UniqueIds.next().getLeastSignificantBits())
        .putInt(CHECKSUM_AT, crcOf(ByteBuffer.wrap(schema.getBytes(UTF_8))))
        .array();
  }

  /** Whether a file with this sync marker has the checksums. */
  static boolean arePresent(byte[] marker) {
    return Arrays.equals(marker, 0, SIGNATURE.length, SIGNATURE, 0, SIGNATURE.length);
  }

  static void verifySchema(String schema, byte[] marker) throws IOException {
    if (ByteBuffer.wrap(marker).getInt(CHECKSUM_AT)
        != crcOf(ByteBuffer.wrap(schema.getBytes(UTF_8)))) {
      throw new IOException("a schema that fails its checksum");
    }
  }

  static void verifyDeflateBlock(byte[] stored) throws IOException {
    int length = stored.length - Integer.BYTES;
    if (length < 0
        || ByteBuffer.wrap(stored).getInt(length) != crcOf(ByteBuffer.wrap(stored, 0, length))) {
      throw new IOException("a block that fails its checksum");
    }
  }

  /** Avro's deflate codec, with a checksum after each block. */
  static CodecFactory deflate(int level) {
    return new CodecFactory() {
      @Override
      protected Codec createInstance() {
        return new DeflateCodec(level) {
          @Override
          public ByteBuffer compress(ByteBuffer rows) throws IOException {
            ByteBuffer stream = super.compress(rows);
            int crc = crcOf(stream.duplicate());
            return ByteBuffer.allocate(stream.remaining() + Integer.BYTES)
                .put(stream)
                .putInt(crc)
                .flip();
          }
        };
      }
    };
  }

  private static int crcOf(ByteBuffer bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    return (int) crc.getValue();
  }
}
