package dev.thaw.internal.data.spill;

import dev.thaw.error.StorageException;
import dev.thaw.error.ThawException;
import it.unimi.dsi.fastutil.io.FastBufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A local file that goes away when it is closed, or with the process. */
record ScratchFile(Path path, FileChannel channel) implements AutoCloseable {
  private static final int BUFFER_BYTES = 1 << 16;

  /** Writes a new file's content. */
  interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  static ScratchFile of(Path folder, Content content) {
    ScratchFile file = null;
    try {
      Path path = Files.createTempFile(folder, "thaw-", ".run");
      file =
          new ScratchFile(
              path,
              FileChannel.open(
                  path,
                  StandardOpenOption.READ,
                  StandardOpenOption.WRITE,
                  StandardOpenOption.DELETE_ON_CLOSE));
      OutputStream out =
          new FastBufferedOutputStream(Channels.newOutputStream(file.channel), BUFFER_BYTES);
      content.writeTo(out);
      out.flush();
      return file;
    } catch (IOException | RuntimeException e) {
      if (file != null) {
        file.close();
      }
      throw e instanceof ThawException known
          ? known
          : new StorageException("spill sorted rows to", folder.toString(), e);
    }
  }

  void read(long position, byte[] target, int length) {
    ByteBuffer buffer = ByteBuffer.wrap(target, 0, length);
    try {
      while (buffer.hasRemaining()) {
        if (channel.read(buffer, position + buffer.position()) < 0) {
          throw new EOFException();
        }
      }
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
