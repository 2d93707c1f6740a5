package dev.thaw.internal.format.parquet.codec;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.format.parquet.encoding.LittleEndian;
import io.airlift.compress.Compressor;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.snappy.SnappyCompressor;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import org.apache.parquet.format.CompressionCodec;

/** Compresses pages. Only zstd and gzip have levels. */
public record Compression(CompressionCodec codec, int level) {
  private static final ContextPool<ZstdCompressCtx> ZSTD =
      new ContextPool<>(ZstdCompressCtx::new, ZstdCompressCtx::close);
  private static final ContextPool<Deflater> DEFLATE =
      new ContextPool<>(() -> new Deflater(Deflater.DEFAULT_COMPRESSION, true), Deflater::end);
  private static final ContextPool<Compressor> SNAPPY =
      new ContextPool<>(SnappyCompressor::new, unused -> {});
  private static final ContextPool<Compressor> LZ4 =
      new ContextPool<>(Lz4Compressor::new, unused -> {});
  private static final byte[] GZIP_HEADER = {0x1F, (byte) 0x8B, 8, 0, 0, 0, 0, 0, 0, (byte) 0xFF};

  /** Returns an array of exactly the compressed size. */
  public byte[] compress(ByteBuilder page) {
    if (codec == CompressionCodec.UNCOMPRESSED) {
      return page.toArray();
    }
    ByteBuilder out = new ByteBuilder();
    int length =
        switch (codec) {
          case ZSTD -> ZSTD.apply(context -> zstd(context, page, out));
          case GZIP -> DEFLATE.apply(deflater -> gzip(deflater, page, out));
          case SNAPPY -> SNAPPY.apply(compressor -> block(compressor, page, out));
          case LZ4_RAW -> LZ4.apply(compressor -> block(compressor, page, out));
          default -> throw new IllegalStateException("No compressor for " + codec);
        };
    return Arrays.copyOf(out.array(), length);
  }

  private int zstd(ZstdCompressCtx context, ByteBuilder page, ByteBuilder out) {
    out.extend(Math.toIntExact(Zstd.compressBound(page.length())));
    context.setLevel(level);
    return context.compressByteArray(out.array(), 0, out.length(), page.array(), 0, page.length());
  }

  private int gzip(Deflater deflater, ByteBuilder page, ByteBuilder out) {
    out.put(GZIP_HEADER, 0, GZIP_HEADER.length);
    deflater.setLevel(level);
    deflater.setInput(page.array(), 0, page.length());
    deflater.finish();
    int step = page.length() / 2 + 64;
    while (!deflater.finished()) {
      int at = out.extend(step);
      out.truncate(at + deflater.deflate(out.array(), at, step));
    }
    deflater.reset();
    CRC32 crc = new CRC32();
    crc.update(page.array(), 0, page.length());
    LittleEndian.appendInt(out, (int) crc.getValue());
    LittleEndian.appendInt(out, page.length());
    return out.length();
  }

  private static int block(Compressor compressor, ByteBuilder page, ByteBuilder out) {
    out.extend(compressor.maxCompressedLength(page.length()));
    return compressor.compress(page.array(), 0, page.length(), out.array(), 0, out.length());
  }
}
