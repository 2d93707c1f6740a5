package dev.thaw.internal.format.parquet.codec;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import dev.thaw.internal.format.parquet.encoding.ByteSink;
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
  public byte[] compress(ByteSink page) {
    if (codec == CompressionCodec.UNCOMPRESSED) {
      return Arrays.copyOf(page.data(), page.size());
    }
    ByteSink out = new ByteSink();
    int length =
        switch (codec) {
          case ZSTD -> ZSTD.apply(context -> zstd(context, page, out));
          case GZIP -> DEFLATE.apply(deflater -> gzip(deflater, page, out));
          case SNAPPY -> SNAPPY.apply(compressor -> block(compressor, page, out));
          case LZ4_RAW -> LZ4.apply(compressor -> block(compressor, page, out));
          default -> throw new IllegalStateException("No compressor for " + codec);
        };
    return Arrays.copyOf(out.data(), length);
  }

  private int zstd(ZstdCompressCtx context, ByteSink page, ByteSink out) {
    out.extend(Math.toIntExact(Zstd.compressBound(page.size())));
    context.setLevel(level);
    return context.compressByteArray(out.data(), 0, out.size(), page.data(), 0, page.size());
  }

  private int gzip(Deflater deflater, ByteSink page, ByteSink out) {
    out.write(GZIP_HEADER, 0, GZIP_HEADER.length);
    deflater.setLevel(level);
    deflater.setInput(page.data(), 0, page.size());
    deflater.finish();
    int step = page.size() / 2 + 64;
    while (!deflater.finished()) {
      int at = out.extend(step);
      out.truncate(at + deflater.deflate(out.data(), at, step));
    }
    deflater.reset();
    CRC32 crc = new CRC32();
    crc.update(page.data(), 0, page.size());
    out.writeInt((int) crc.getValue());
    out.writeInt(page.size());
    return out.size();
  }

  private static int block(Compressor compressor, ByteSink page, ByteSink out) {
    out.extend(compressor.maxCompressedLength(page.size()));
    return compressor.compress(page.data(), 0, page.size(), out.data(), 0, out.size());
  }
}
