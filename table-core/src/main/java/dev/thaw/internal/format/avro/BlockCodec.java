package dev.thaw.internal.format.avro;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.thaw.error.UnsupportedFeatureException;
import io.airlift.compress.snappy.SnappyDecompressor;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** Decompresses blocks, and checks the sizes that they declare. */
enum BlockCodec {
  NULL,
  DEFLATE,
  SNAPPY,
  ZSTANDARD;

  static final int MAX_BLOCK_BYTES = 1 << 30;
  // Snappy's densest element turns 3 bytes into 64.
  private static final int MAX_SNAPPY_RATIO = 22;

  static BlockCodec named(String name, String location) throws IOException {
    return switch (name) {
      case "null" -> NULL;
      case "deflate" -> DEFLATE;
      case "snappy" -> SNAPPY;
      case "zstandard" -> ZSTANDARD;
      case "bzip2", "xz" ->
          throw new UnsupportedFeatureException(
              "File %s is compressed with %s. Rewrite it with gzip, zstd or snappy."
                  .formatted(location, name));
      default -> throw new IOException("the unknown codec '" + name + "'");
    };
  }

  byte[] decompress(byte[] stored) throws IOException {
    return switch (this) {
      case NULL -> stored;
      case DEFLATE -> inflate(stored);
      case SNAPPY -> decompressSnappy(stored);
      case ZSTANDARD -> drain(new ZstdInputStreamNoFinalizer(new ByteArrayInputStream(stored)));
    };
  }

  private static byte[] inflate(byte[] stored) throws IOException {
    Inflater raw = new Inflater(true);
    try {
      raw.setInput(stored);
      byte[] bytes = new byte[(int) Math.min(MAX_BLOCK_BYTES, 4L * stored.length + 64)];
      int length = raw.inflate(bytes);
      while (!raw.finished()) {
        if (length < bytes.length) {
          throw new EOFException("a compressed block without an end");
        } else if (length == MAX_BLOCK_BYTES) {
          throw new IOException("a block of more than 1 GiB");
        }
        bytes = Arrays.copyOf(bytes, (int) Math.min(MAX_BLOCK_BYTES, 2L * length));
        length += raw.inflate(bytes, length, bytes.length - length);
      }
      return Arrays.copyOf(bytes, length);
    } catch (DataFormatException e) {
      throw new IOException(e.getMessage(), e);
    } finally {
      raw.end();
    }
  }

  private static byte[] decompressSnappy(byte[] stored) throws IOException {
    int storedLength = stored.length - Integer.BYTES;
    int length = storedLength < 1 ? -1 : SnappyDecompressor.getUncompressedLength(stored, 0);
    if (length < 0 || length > (long) MAX_SNAPPY_RATIO * storedLength) {
      throw new IOException("a Snappy block of impossible length");
    }
    byte[] bytes = new byte[length];
    new SnappyDecompressor().decompress(stored, 0, storedLength, bytes, 0, length);
    CRC32 checksum = new CRC32();
    checksum.update(bytes);
    if ((int) checksum.getValue() != ByteBuffer.wrap(stored).getInt(storedLength)) {
      throw new IOException("a block that fails its checksum");
    }
    return bytes;
  }

  private static byte[] drain(InputStream in) throws IOException {
    try (in) {
      byte[] bytes = in.readNBytes(MAX_BLOCK_BYTES);
      if (in.read() >= 0) {
        throw new IOException("a block of more than 1 GiB");
      }
      return bytes;
    }
  }
}
