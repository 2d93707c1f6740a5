package dev.thaw.internal.sort;

import dev.thaw.error.StorageException;
import dev.thaw.error.ThawException;
import it.unimi.dsi.fastutil.io.FastBufferedInputStream;
import it.unimi.dsi.fastutil.io.FastBufferedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * Sorted records in a local file, which goes away with the run or with the process. It is read
 * once.
 */
final class SpilledRun extends Records implements AutoCloseable {
  private static final int BUFFER_BYTES = 1 << 16;

  private final Path path;
  private final FileChannel channel;
  private final ByteBuffer header = ByteBuffer.allocate(2 * Integer.BYTES);
  private @Nullable DataInputStream in;
  private long remaining;

  private SpilledRun(Path path, FileChannel channel) {
    this.path = path;
    this.channel = channel;
  }

  static SpilledRun of(Records records, Path folder) {
    SpilledRun run = null;
    try {
      Path path = Files.createTempFile(folder, "thaw-", ".run");
      run =
          new SpilledRun(
              path,
              FileChannel.open(
                  path,
                  StandardOpenOption.READ,
                  StandardOpenOption.WRITE,
                  StandardOpenOption.DELETE_ON_CLOSE));
      run.fill(records);
      return run;
    } catch (IOException | RuntimeException e) {
      if (run != null) {
        run.close();
      }
      throw e instanceof ThawException known
          ? known
          : new StorageException("spill sorted rows to", folder.toString(), e);
    }
  }

  private void fill(Records records) throws IOException {
    OutputStream out =
        new FastBufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES);
    for (; records.next(); remaining++) {
      out.write(header.putInt(0, records.keyLength).putInt(Integer.BYTES, records.length).array());
      out.write(records.array, records.keyStart, records.length);
    }
    out.flush();
    channel.position(0);
  }

  @Override
  public boolean next() {
    if (remaining == 0) {
      return false;
    }
    remaining--;
    try {
      if (in == null) {
        in =
            new DataInputStream(
                new FastBufferedInputStream(Channels.newInputStream(channel), BUFFER_BYTES));
      }
      in.readFully(header.array());
      keyLength = header.getInt(0);
      length = header.getInt(Integer.BYTES);
      if (length > array.length) {
        array = new byte[length + length / 2];
      }
      in.readFully(array, 0, length);
      return true;
    } catch (IOException e) {
      throw new StorageException("read", path.toString(), e);
    }
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw new StorageException("close", path.toString(), e);
    }
  }
}
