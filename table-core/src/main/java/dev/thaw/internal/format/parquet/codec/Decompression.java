package dev.thaw.internal.format.parquet.codec;

import com.github.luben.zstd.ZstdDecompressCtx;
import dev.thaw.internal.format.parquet.encoding.ByteSource;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import io.airlift.compress.Decompressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.lzo.LzoDecompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.format.CompressionCodec;
import org.brotli.dec.BrotliInputStream;

/** Decompresses the pages of one column chunk into one buffer. */
public final class Decompression {
  private static final ContextPool<ZstdDecompressCtx> ZSTD =
      new ContextPool<>(ZstdDecompressCtx::new, ZstdDecompressCtx::close);

  private final CompressionCodec codec;
  private byte[] buffer = {};

  public Decompression(CompressionCodec codec) {
    this.codec = codec;
  }

  /** The result has exactly {@code size} bytes, and is valid until the next call. */
  public ByteSource decompress(ByteSource page, int size) {
    MalformedException.check(size >= 0, "a page has a negative size");
    if (codec == CompressionCodec.UNCOMPRESSED) {
      MalformedException.check(page.remaining() == size, "a page's two sizes differ");
      return page;
    }
    if (size > buffer.length) {
      buffer = new byte[size];
    }
    int actual;
    try {
      actual = size == 0 ? 0 : fill(page, size);
    } catch (IOException | RuntimeException e) {
      throw new MalformedException("a page is not valid " + codec, e);
    }
    MalformedException.check(actual == size, "a page decompresses to the wrong size");
    return new ByteSource(buffer, 0, size);
  }

  private int fill(ByteSource page, int size) throws IOException {
    return switch (codec) {
      case ZSTD ->
          ZSTD.apply(
              context ->
                  context.decompressByteArray(
                      buffer, 0, size, page.data(), page.position(), page.remaining()));
      case SNAPPY -> block(new SnappyDecompressor(), page, 0, size);
      case LZ4_RAW -> block(new Lz4Decompressor(), page, 0, size);
      case LZ4 -> framedOrRaw(new Lz4Decompressor(), page, size);
      case LZO -> framedOrRaw(new LzoDecompressor(), page, size);
      case GZIP -> drain(new GZIPInputStream(stream(page), 8192), size);
      case BROTLI -> drain(new BrotliInputStream(stream(page)), size);
      case UNCOMPRESSED -> throw new IllegalStateException();
    };
  }

  private int block(Decompressor decompressor, ByteSource block, int from, int to) {
    return decompressor.decompress(
        block.data(), block.position(), block.remaining(), buffer, from, to - from);
  }

  /** Writers disagree on whether these codecs take Hadoop's framing. */
  private int framedOrRaw(Decompressor decompressor, ByteSource page, int size) {
    try {
      return hadoopFrames(decompressor, page.duplicate(), size);
    } catch (RuntimeException notFramed) {
      return block(decompressor, page, 0, size);
    }
  }

  private int hadoopFrames(Decompressor decompressor, ByteSource page, int size) {
    int filled = 0;
    while (filled < size) {
      int frameSize = Integer.reverseBytes(page.readInt());
      MalformedException.check(
          frameSize >= 0 && frameSize <= size - filled, "a frame is larger than its page");
      for (int end = filled + frameSize; filled < end; ) {
        filled +=
            block(decompressor, page.slice(Integer.reverseBytes(page.readInt())), filled, end);
      }
    }
    return filled;
  }

  private static InputStream stream(ByteSource page) {
    return new ByteArrayInputStream(page.data(), page.position(), page.remaining());
  }

  private int drain(InputStream in, int size) throws IOException {
    try (in) {
      int length = in.readNBytes(buffer, 0, size);
      return in.read() < 0 ? length : -1;
    }
  }
}
