package dev.thaw.flink.common.internal.storage;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.storage.RemoteFile;
import java.io.EOFException;
import java.io.IOException;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Reads ranges of a file in a Flink file system. It reopens its stream after a failure. */
final class FlinkFileSource implements RemoteFile.Source {
  private final Path path;
  private @Nullable FSDataInputStream stream;

  private FlinkFileSource(Path path) {
    this.path = path;
  }

  /** Fetches the file's end. It asks for the length only if the likely one proves wrong. */
  static RemoteFile open(String location, Path path, long likelyLength) throws IOException {
    if (likelyLength > 0) {
      try {
        return openWithLength(location, path, likelyLength);
      } catch (IOException e) {
        // File systems differ in how they refuse a position beyond the end.
      }
    }
    return openWithLength(location, path, path.getFileSystem().getFileStatus(path).getLen());
  }

  private static RemoteFile openWithLength(String location, Path path, long length)
      throws IOException {
    byte[] tail = new byte[(int) Math.min(length, RemoteFile.TAIL_BYTES)];
    try (FlinkFileSource source = new FlinkFileSource(path)) {
      source.fetch(length - tail.length, tail, 0, tail.length);
      if (requireNonNull(source.stream).read() >= 0) {
        throw new IOException("the file goes on after offset " + length);
      }
    }
    return new RemoteFile(location, length, () -> new FlinkFileSource(path), tail);
  }

  @Override
  public void fetch(long position, byte[] target, int offset, int length) throws IOException {
    try {
      if (stream == null) {
        stream = path.getFileSystem().open(path);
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
