package dev.thaw.internal.data.spill;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.thaw.error.StorageException;
import dev.thaw.internal.base.retry.StorageCalls;
import dev.thaw.internal.data.encoding.ByteBuilder;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** Numbered blocks in a local file, which is deleted when it is closed or the process ends. */
final class SpillFile implements AutoCloseable {
  private final Path folder;
  private final FileChannel file;
  // The offset of each block, then the length of the file.
  private final LongArrayList blockStarts = LongArrayList.of(0);

  SpillFile(Path folder) {
    this.folder = folder;
    try {
      file =
          FileChannel.open(
              Files.createTempFile(folder, "thaw-", ".run"), READ, WRITE, DELETE_ON_CLOSE);
    } catch (IOException | RuntimeException e) {
      throw cannotSpill(e);
    }
  }

  int blockCount() {
    return blockStarts.size() - 1;
  }

  /** Moves the bytes to a new block, and returns its number. */
  int append(ByteBuilder bytes) {
    ByteBuffer source = ByteBuffer.wrap(bytes.array(), 0, bytes.length());
    try {
      while (source.hasRemaining()) {
        file.write(source);
      }
    } catch (IOException e) {
      throw cannotSpill(e);
    }
    blockStarts.add(blockStarts.getLong(blockCount()) + bytes.length());
    bytes.truncate(0);
    return blockCount() - 1;
  }

  /** Replaces the target's content with a block. */
  void read(int block, ByteBuilder target) {
    long start = blockStarts.getLong(block);
    target.truncate(0);
    target.extend((int) (blockStarts.getLong(block + 1) - start));
    ByteBuffer bytes = ByteBuffer.wrap(target.array(), 0, target.length());
    try {
      while (bytes.hasRemaining()) {
        if (file.read(bytes, start + bytes.position()) < 0) {
          throw new EOFException();
        }
      }
    } catch (IOException e) {
      throw new StorageException("read spilled rows from", folder.toString(), e);
    }
  }

  private StorageException cannotSpill(Exception cause) {
    return new StorageException("spill rows to", folder.toString(), cause);
  }

  @Override
  public void close() {
    StorageCalls.run("close a spill file in", folder, file::close);
  }
}
