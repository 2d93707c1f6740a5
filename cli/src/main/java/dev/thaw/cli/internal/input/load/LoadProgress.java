package dev.thaw.cli.internal.input.load;

import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.format.NamedRecords;
import dev.thaw.cli.internal.output.ProgressBar;
import java.util.List;
import java.util.concurrent.CancellationException;

/** Counts one pass over the files for a progress bar, and ends it if the thread is interrupted. */
final class LoadProgress {
  private static final int ROWS_PER_UPDATE = 256;

  private final ProgressBar bar;
  private final String activity;
  private final long totalBytes;
  private long earlierBytes;
  private long fileBytes;
  private long rows;

  LoadProgress(ProgressBar bar, String activity, List<ListedFile> files) {
    this.bar = bar;
    this.activity = activity;
    this.totalBytes = files.stream().mapToLong(ListedFile::size).sum();
  }

  void start(ListedFile file) {
    earlierBytes += fileBytes;
    fileBytes = file.size();
  }

  void rowRead(NamedRecords records) {
    if (rows++ % ROWS_PER_UPDATE == 0) {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException();
      }
      bar.update(activity, (earlierBytes + records.done() * fileBytes) / totalBytes, rows);
    }
  }
}
