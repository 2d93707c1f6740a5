package dev.thaw.internal.snapshot.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdCompressCtx;
import dev.thaw.error.StorageException;
import dev.thaw.internal.base.task.Cancellation;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;

/** Writes a {@link Pack}, and holds one block in memory. */
final class PackWriter implements AutoCloseable {
  private static final int LEVEL = 3;

  private final String location;
  private final OutputStream out;
  private final ZstdCompressCtx zstd;
  private final byte[] block = new byte[PackIndex.BLOCK_BYTES];
  private final List<Long> blockStarts = new ArrayList<>();
  private final SortedMap<UUID, PackIndex.Extent> files = new TreeMap<>();
  private int filled;
  private long written;

  PackWriter(Storage storage, String location) {
    this.location = location;
    this.out = storage.create(location);
    this.zstd = new ZstdCompressCtx().setLevel(LEVEL).setChecksum(true);
  }

  /** Copies a file. If that fails halfway, the pack lacks the file but can still be finished. */
  void add(String name, InputFile file) {
    long start = (long) blockStarts.size() * block.length + filled;
    long length = file.length();
    for (long done = 0; done < length; ) {
      Cancellation.check();
      int count = (int) Math.min(length - done, block.length - filled);
      file.read(done, block, filled, count);
      done += count;
      filled += count;
      if (filled == block.length) {
        endBlock();
      }
    }
    files.put(PackIndex.keyOf(name), new PackIndex.Extent(start, length));
  }

  void finish(PackHeader header) {
    if (filled > 0) {
      endBlock();
    }
    blockStarts.add(written);
    ByteBuffer trailer = ByteBuffer.allocate(Pack.TRAILER_BYTES).putLong(written);
    write(zstd.compress(PackIndex.write(blockStarts, files)));
    trailer.putLong(written).putLong(Pack.MAGIC);
    write(zstd.compress(header.json().toString().getBytes(UTF_8)));
    write(trailer.array());
  }

  private void endBlock() {
    blockStarts.add(written);
    write(zstd.compress(filled == block.length ? block : Arrays.copyOf(block, filled)));
    filled = 0;
  }

  private void write(byte[] bytes) {
    try {
      out.write(bytes);
    } catch (IOException e) {
      throw new StorageException("write", location, e);
    }
    written += bytes.length;
  }

  @Override
  public void close() {
    try (zstd) {
      out.close();
    } catch (IOException e) {
      throw new StorageException("write", location, e);
    }
  }
}
