package dev.thaw.internal.format.parquet;

import dev.thaw.io.InputFile;

/** Records what is read from a file held in memory. */
final class WatchedFile implements InputFile {
  static final String LOCATION = "memory/watched.parquet";

  private final byte[] content;
  private long bytesRead;
  private int largestRead;
  private boolean closed;

  WatchedFile(byte[] content) {
    this.content = content;
  }

  @Override
  public String location() {
    return LOCATION;
  }

  @Override
  public long length() {
    return content.length;
  }

  @Override
  public void read(long position, byte[] target, int offset, int length) {
    System.arraycopy(content, Math.toIntExact(position), target, offset, length);
    bytesRead += length;
    largestRead = Math.max(largestRead, length);
  }

  @Override
  public void close() {
    closed = true;
  }

  long bytesRead() {
    return bytesRead;
  }

  int largestRead() {
    return largestRead;
  }

  boolean isClosed() {
    return closed;
  }
}
