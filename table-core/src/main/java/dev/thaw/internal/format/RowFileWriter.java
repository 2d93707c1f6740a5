package dev.thaw.internal.format;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.io.Storage;
import dev.thaw.schema.StructType;
import java.util.Map;

/** Writes one data or delete file. */
public interface RowFileWriter extends AutoCloseable {
  /** Creates the files of one format, as the table's {@code write.<format>.*} properties ask. */
  interface Factory {
    RowFileWriter create(
        Storage storage, String location, StructType columns, Map<String, String> properties);
  }

  /** Writes all rows. The caller has checked required fields, and may reuse the batch. */
  void write(Batch batch);

  /** The approximate size of the file if it were finished now. */
  long estimatedLength();

  /** The approximate heap that the writer uses. */
  long bufferedBytes();

  /** Writes out what is buffered, to free memory. */
  void flush();

  /** Completes and closes the file. */
  FileSummary finish();

  /** Releases the writer. An unfinished file stays behind for the caller to delete. */
  @Override
  void close();
}
