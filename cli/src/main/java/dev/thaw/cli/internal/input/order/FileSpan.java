package dev.thaw.cli.internal.input.order;

import static dev.thaw.cli.internal.input.format.FileRowReader.NO_TIME;

import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.format.FileRowReader;
import dev.thaw.cli.internal.input.format.InputFormat;
import dev.thaw.cli.internal.input.format.ReadRequest;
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

  /** Reads the whole file, and returns it with its times. */
  FileSpan read(InputFormat format, ReadRequest request) throws IOException {
    long first = NO_TIME;
    long last = NO_TIME;
    try (FileRowReader reader = format.open(file, request)) {
      while (reader.next() != null) {
        long time = reader.time();
        if (time != NO_TIME) {
          first = first == NO_TIME ? time : Math.min(first, time);
          last = Math.max(last, time);
        }
      }
    }
    return new FileSpan(file, name, first, last);
  }

  boolean hasTimes() {
    return earliest != NO_TIME;
  }
}
