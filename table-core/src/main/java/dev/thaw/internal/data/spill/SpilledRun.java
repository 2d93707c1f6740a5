package dev.thaw.internal.data.spill;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.thaw.error.StorageException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.base.retry.StorageCalls;
import dev.thaw.internal.data.encoding.ByteBuilder;
import it.unimi.dsi.fastutil.io.FastBufferedOutputStream;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * Sorted records in a local file, in blocks that are read whole. The file is deleted when the run
 * is closed or the process ends.
 */
public final class SpilledRun extends Records implements AutoCloseable {
  private static final int BUFFER_BYTES = 1 << 16;

  private final Path folder;
  private final FileChannel file;
  // The offset of each block, then the length of the file.
  private final LongArrayList blockStarts = LongArrayList.of(0);
  private int block = -1;
  private int blockLength;
  private int nextRecord;

  SpilledRun(Records records, Path folder) {
    this(records, folder, BUFFER_BYTES, first -> {});
  }

  /** Writes the records, and passes the first record of each block to {@code onBlock}. */
  public SpilledRun(Records records, Path folder, int blockBytes, Consumer<Records> onBlock) {
    this.folder = folder;
    try {
      file =
          FileChannel.open(
              Files.createTempFile(folder, "thaw-", ".run"), READ, WRITE, DELETE_ON_CLOSE);
      try {
        write(records, blockBytes, onBlock);
      } catch (IOException | RuntimeException e) {
        close();
        throw e;
      }
    } catch (IOException | RuntimeException e) {
      throw e instanceof ThawException known
          ? known
          : new StorageException("spill sorted rows to", folder.toString(), e);
    }
  }

  private void write(Records records, int blockBytes, Consumer<Records> onBlock)
      throws IOException {
    OutputStream out = new FastBufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES);
    ByteBuilder pending = new ByteBuilder();
    for (boolean more = records.next(); more; ) {
      if (pending.length() == 0) {
        onBlock.accept(records);
      }
      records.storeIn(pending);
      more = records.next();
      if (!more || pending.length() >= blockBytes) {
        out.write(pending.array(), 0, pending.length());
        blockStarts.add(diskBytes() + pending.length());
        pending.truncate(0);
      }
    }
    out.flush();
  }

  public long diskBytes() {
    return blockStarts.getLong(blockCount());
  }

  private int blockCount() {
    return blockStarts.size() - 1;
  }

  /** The number of the block that holds the current record, or -1 before the first. */
  public int block() {
    return block;
  }

  public SpilledRun rewind() {
    block = -1;
    blockLength = 0;
    nextRecord = 0;
    return this;
  }

  @Override
  public boolean next() {
    if (nextRecord == blockLength) {
      if (block + 1 == blockCount()) {
        return false;
      }
      load(block + 1);
    }
    nextRecord = pointAtStored(array, nextRecord);
    return true;
  }

  /** Moves forward in one block to the wanted record's key. Returns whether it is there. */
  public boolean seek(int number, Records wanted) {
    if (number != block) {
      load(number);
      next();
    }
    int order = compareKeys(wanted);
    while (order < 0 && nextRecord < blockLength) {
      next();
      order = compareKeys(wanted);
    }
    return order == 0;
  }

  /** Brings a block into the operating system's cache. Thread-safe. */
  public void prefetch(int number) {
    // The operating system reads the rest of a longer block ahead by itself.
    int bytes = Math.min(lengthOf(number), BUFFER_BYTES);
    read(number, ByteBuffer.allocate(bytes));
  }

  private int lengthOf(int number) {
    return (int) (blockStarts.getLong(number + 1) - blockStarts.getLong(number));
  }

  private void load(int number) {
    block = number;
    blockLength = lengthOf(number);
    nextRecord = 0;
    if (blockLength > array.length) {
      array = new byte[blockLength + blockLength / 8];
    }
    read(number, ByteBuffer.wrap(array, 0, blockLength));
  }

  private void read(int number, ByteBuffer target) {
    try {
      while (target.hasRemaining()) {
        if (file.read(target, blockStarts.getLong(number) + target.position()) < 0) {
          throw new EOFException();
        }
      }
    } catch (IOException e) {
      throw new StorageException("read spilled rows from", folder.toString(), e);
    }
  }

  @Override
  public void close() {
    StorageCalls.run("close a spill file in", folder, file::close);
  }
}
