package dev.thaw.flink.common.internal;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.StorageException;
import dev.thaw.io.InputFile;
import java.io.FileNotFoundException;
import java.io.IOException;
import org.apache.flink.core.fs.FSDataInputStream;

/** A file open in one of Flink's file systems. */
record FlinkInputFile(@Override String location, @Override long length, FSDataInputStream stream)
    implements InputFile {
  @Override
  public void read(long position, byte[] target, int offset, int count) {
    if (position < 0 || position > length - count) {
      throw endsBefore(position + count);
    }
    try {
      // A seek costs an object store a new request.
      if (stream.getPos() != position) {
        stream.seek(position);
      }
      if (stream.readNBytes(target, offset, count) < count) {
        throw endsBefore(position + count);
      }
    } catch (FileNotFoundException e) {
      throw new MissingFileException(location, e);
    } catch (IOException e) {
      throw new StorageException("read", location, e);
    }
  }

  private CorruptFileException endsBefore(long offset) {
    return new CorruptFileException(location, "it ends before offset " + offset);
  }

  @Override
  public void close() {
    try {
      stream.close();
    } catch (IOException e) {
      throw new StorageException("close", location, e);
    }
  }
}
