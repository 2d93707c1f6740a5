package dev.thaw.internal.format.avro;

import dev.thaw.error.CorruptFileException;
import dev.thaw.io.InputFile;

/** A file whose bytes are in memory. */
public record LoadedFile(@Override String location, byte[] bytes) implements InputFile {
  @Override
  public long length() {
    return bytes.length;
  }

  @Override
  public void read(long position, byte[] target, int offset, int length) {
    if (position + length > bytes.length) {
      throw new CorruptFileException(location, "it ends before offset " + (position + length));
    }
    System.arraycopy(bytes, (int) position, target, offset, length);
  }

  @Override
  public void close() {}
}
