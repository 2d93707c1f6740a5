package dev.thaw.io;

import dev.thaw.error.CorruptFileException;

/** An open file, read by ranges. */
public interface InputFile extends AutoCloseable {
  String location();

  /** The length in storage, which may differ from what a manifest says. */
  long length();

  /** Fills {@code length} bytes of {@code target}, or fails. */
  void read(long position, byte[] target, int offset, int length);

  /** Reads a range, which is checked against the file's length before anything is allocated. */
  default byte[] read(long position, int length) {
    if (position < 0 || length < 0 || position > length() - length) {
      throw new CorruptFileException(
          location(),
          "it has " + length() + " bytes, but " + length + " are expected at offset " + position);
    }
    byte[] bytes = new byte[length];
    read(position, bytes, 0, length);
    return bytes;
  }

  @Override
  void close();
}
