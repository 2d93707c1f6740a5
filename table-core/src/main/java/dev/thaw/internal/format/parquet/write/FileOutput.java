package dev.thaw.internal.format.parquet.write;

import dev.thaw.error.StorageException;
import dev.thaw.internal.format.parquet.encoding.ParquetChecksums;
import dev.thaw.io.Storage;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A new file that tracks its length. Its buffer is released at each flush. */
final class FileOutput {
  private static final Logger LOG = LoggerFactory.getLogger(FileOutput.class);
  private static final int BUFFER_BYTES = 32 << 10;

  private final String location;
  private final OutputStream file;
  private @Nullable OutputStream buffered;
  private final ParquetChecksums.Builder checksums = new ParquetChecksums.Builder();
  private long position;

  FileOutput(Storage storage, String location) {
    this.location = location;
    this.file = storage.create(location);
  }

  long position() {
    return position;
  }

  void write(byte[] bytes) {
    if (buffered == null) {
      buffered = new BufferedOutputStream(file, BUFFER_BYTES);
    }
    try {
      buffered.write(bytes);
    } catch (IOException e) {
      throw new StorageException("write", location, e);
    }
    position += bytes.length;
  }

  /** Writes a page header or page index, for which Parquet has no checksum of its own. */
  void writeWithChecksum(byte[] bytes) {
    checksums.add(position, bytes);
    write(bytes);
  }

  /** The size of the checksums that are held until the footer. */
  int checksumBytes() {
    return checksums.size();
  }

  void writeFooter(byte[] footer) {
    write(checksums.finish(footer));
    write(footer);
  }

  void flush() {
    try {
      if (buffered != null) {
        buffered.flush();
        buffered = null;
      }
    } catch (IOException e) {
      throw new StorageException("write", location, e);
    }
  }

  void complete() {
    flush();
    try {
      file.close();
    } catch (IOException e) {
      throw new StorageException("write", location, e);
    }
  }

  /** Closes an unfinished file. A failure is only logged, so as not to hide the first one. */
  void abandon() {
    buffered = null;
    try {
      file.close();
    } catch (IOException | RuntimeException e) {
      LOG.warn("Cannot close the unfinished file {}", location, e);
    }
  }
}
