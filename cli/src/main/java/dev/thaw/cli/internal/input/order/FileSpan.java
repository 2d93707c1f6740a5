package dev.thaw.cli.internal.input.order;

import static dev.thaw.cli.internal.input.format.FileRowReader.NO_TIME;

import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.format.FileRowReader;
import java.io.IOException;

/**
 * A file with its name and time range, which decide its place in the order.
 *
 * @param earliest the time of its oldest event, or NO_TIME
 * @param latest the time of its newest event, or NO_TIME
 */
record FileSpan(ListedFile file, FileName name, long earliest, long latest) {
  static FileSpan unread(ListedFile file) {
    return new FileSpan(file, new FileName(file.path().getPath()), NO_TIME, NO_TIME);
  }

  /** Reads the whole file, and closes the reader. */
  static FileSpan read(ListedFile file, FileRowReader reader) throws IOException {
    long earliest = NO_TIME;
    long latest = NO_TIME;
    try (reader) {
      while (reader.next() != null) {
        long time = reader.time();
        if (time != NO_TIME) {
          earliest = earliest == NO_TIME ? time : Math.min(earliest, time);
          latest = Math.max(latest, time);
        }
      }
    }
    return new FileSpan(file, new FileName(file.path().getPath()), earliest, latest);
  }

  boolean hasTimes() {
    return earliest != NO_TIME;
  }
}
