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

/**
 * Sorted records in a local file, in blocks that are read whole. The file is deleted when the run
 * is closed or the process ends.
 */
final class SpilledRun extends Records implements AutoCloseable {
  private static final int BUFFER_BYTES = 1 << 16;

  private final Path folder;
  private final FileChannel file;
  // The offset of each block, then the length of the file.
  private final LongArrayList blockStarts = LongArrayList.of(0);
  private int block = -1;
  private int blockLength;
  private int nextRecord;

  SpilledRun(Records records, Path folder) {
    this.folder = folder;
    try {
      file =
          FileChannel.open(
              Files.createTempFile(folder, "thaw-", ".run"), READ, WRITE, DELETE_ON_CLOSE);
      try {
        write(records);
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

  private void write(Records records) throws IOException {
    OutputStream out = new FastBufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES);
    ByteBuilder pending = new ByteBuilder();
    for (boolean more = records.next(); more; ) {
      records.storeIn(pending);
      more = records.next();
      if (!more || pending.length() >= BUFFER_BYTES) {
        out.write(pending.array(), 0, pending.length());
        blockStarts.add(diskBytes() + pending.length());
        pending.truncate(0);
      }
    }
    out.flush();
  }

  private long diskBytes() {
    return blockStarts.getLong(blockCount());
  }

  private int blockCount() {
    return blockStarts.size() - 1;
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
