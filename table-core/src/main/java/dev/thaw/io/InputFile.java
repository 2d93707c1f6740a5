package dev.thaw.io;

import dev.thaw.error.CorruptFileException;
import java.util.List;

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

  default byte[] readAll() {
    if (length() > Integer.MAX_VALUE - 8) {
      throw new CorruptFileException(
          location(), "at " + length() + " bytes it is too large to load into memory");
    }
    return read(0, (int) length());
  }

  /** The bytes from {@code start}, inclusive, to {@code end}, exclusive. */
  record Range(long start, long end) {}

  /** Announces the ranges to be read next, each in order, so nearby ones can share a request. */
  default void expect(List<Range> ranges) {}

  @Override
  void close();
}
