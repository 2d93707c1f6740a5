package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.format.parquet.encoding.ByteSource;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.io.InputFile;

/** Reads the end of a file from back to front, in few requests. */
final class FileTail {
  private static final int READ_AHEAD = 8 << 10;

  private final InputFile file;
  private byte[] buffer = {};
  private int buffered;
  private long remaining;

  FileTail(InputFile file) {
    this.file = file;
    this.remaining = file.length();
  }

  /** The number of bytes before those already taken. */
  long remaining() {
    return remaining;
  }

  /** Takes the bytes just before those already taken. */
  ByteSource take(int length) {
    MalformedException.check(
        length >= 0 && length <= remaining, "its footer or checksums start before the file does");
    if (length > buffered) {
      buffered = (int) Math.min(remaining, (long) length + READ_AHEAD);
      buffer = file.read(remaining - buffered, buffered);
    }
    buffered -= length;
    remaining -= length;
    return new ByteSource(buffer, buffered, length);
  }
}
