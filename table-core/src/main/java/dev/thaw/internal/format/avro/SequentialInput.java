package dev.thaw.internal.format.avro;

import dev.thaw.io.InputFile;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.avro.io.DecoderFactory;

/** Reads a file from front to back in large requests, which suits object stores. */
final class SequentialInput extends InputStream {
  private final InputFile file;
  private final byte[] buffer;
  private long bufferStart;
  private int buffered;
  private int used;

  SequentialInput(InputFile file, long start) {
    this.file = file;
    this.buffer = new byte[(int) Math.min(file.length(), 1 << 16)];
    this.bufferStart = start;
  }

  long position() {
    return bufferStart + used;
  }

  long remaining() {
    return file.length() - position();
  }

  @Override
  public int read() {
    return fill() ? buffer[used++] & 0xFF : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) {
    if (length > 0 && !fill()) {
      return -1;
    }
    int count = Math.min(length, buffered - used);
    System.arraycopy(buffer, used, target, offset, count);
    used += count;
    return count;
  }

  long readLong() throws IOException {
    return DecoderFactory.get().directBinaryDecoder(this, null).readLong();
  }

  /** Reads the next bytes. The length is checked before anything is allocated. */
  byte[] take(long length, int limit) throws IOException {
    if (length < 0 || length > limit) {
      throw new IOException("an impossible length of " + length);
    } else if (length > remaining()) {
      throw new EOFException();
    }
    byte[] bytes = new byte[(int) length];
    readNBytes(bytes, 0, bytes.length);
    return bytes;
  }

  void skipBytes(long length) throws IOException {
    if (length < 0 || length > remaining()) {
      throw new EOFException();
    } else if (length <= buffered - used) {
      used += (int) length;
    } else {
      bufferStart = position() + length;
      buffered = 0;
      used = 0;
    }
  }

  private boolean fill() {
    if (used == buffered && remaining() > 0) {
      int count = (int) Math.min(buffer.length, remaining());
      file.read(position(), buffer, 0, count);
      bufferStart = position();
      buffered = count;
      used = 0;
    }
    return used < buffered;
  }
}
