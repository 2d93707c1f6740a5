package dev.thaw.internal.format.parquet.write;

import dev.thaw.internal.base.retry.StorageCalls;
import dev.thaw.internal.format.parquet.encoding.LittleEndian;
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
    OutputStream out = buffered == null ? new BufferedOutputStream(file, BUFFER_BYTES) : buffered;
    buffered = out;
    StorageCalls.run("write", location, () -> out.write(bytes));
    position += bytes.length;
  }

  /**
   * Writes a page header, page index or bloom filter, for which Parquet has no checksum of its own.
   */
  void writeWithChecksum(byte[] bytes) {
    checksums.add(position, bytes);
    write(bytes);
  }

  /** The size of the checksums that are held until the footer. */
  int checksumBytes() {
    return checksums.size();
  }

  /** Writes the checksums, the footer and its length. */
  void writeFooter(byte[] footer) {
    write(checksums.finish(footer));
    write(footer);
    write(
        LittleEndian.view(new byte[Integer.BYTES], 0, Integer.BYTES).putInt(footer.length).array());
  }

  void flush() {
    if (buffered != null) {
      StorageCalls.run("write", location, buffered::flush);
      buffered = null;
    }
  }

  void complete() {
    flush();
    StorageCalls.run("write", location, file::close);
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
