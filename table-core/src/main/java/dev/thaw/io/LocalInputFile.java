package dev.thaw.io;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.StorageException;
import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;

/** An open local file. Unlike a channel, it survives an interrupt and needs no direct buffers. */
record LocalInputFile(@Override String location, RandomAccessFile file, @Override long length)
    implements InputFile {
  static LocalInputFile open(String location, Path path) {
    try {
      RandomAccessFile file = new RandomAccessFile(path.toFile(), "r");
      return new LocalInputFile(location, file, file.length());
    } catch (IOException e) {
      throw Files.notExists(path)
          ? new MissingFileException(location, e)
          : new StorageException("open", location, e);
    }
  }

  @Override
  public void read(long position, byte[] target, int offset, int count) {
    try {
      file.seek(position);
      file.readFully(target, offset, count);
    } catch (EOFException e) {
      throw new CorruptFileException(location, "it ends before offset " + (position + count), e);
    } catch (IOException e) {
      throw new StorageException("read", location, e);
    }
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw new StorageException("close", location, e);
    }
  }
}
