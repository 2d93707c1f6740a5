package dev.thaw.flink.common.internal.storage;

import dev.thaw.internal.storage.RemoteFile;
import java.io.EOFException;
import java.io.IOException;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Reads ranges of a file in a Flink file system. It reopens its stream after a failure. */
final class FlinkFileSource implements RemoteFile.Source {
  private final FileSystem files;
  private final Path path;
  private @Nullable FSDataInputStream stream;

  FlinkFileSource(FileSystem files, Path path) {
    this.files = files;
    this.path = path;
  }

  @Override
  public void fetch(long position, byte[] target, int offset, int length) throws IOException {
    try {
      if (stream == null) {
        stream = files.open(path);
      }
      // On an object store, a seek costs a new request.
      if (stream.getPos() != position) {
        stream.seek(position);
      }
      if (stream.readNBytes(target, offset, length) < length) {
        throw new EOFException("the file ends before offset " + (position + length));
      }
    } catch (IOException | RuntimeException e) {
      IOUtils.closeQuietly(stream);
      stream = null;
      throw e instanceof IOException failure ? failure : new IOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    if (stream != null) {
      stream.close();
    }
  }
}
