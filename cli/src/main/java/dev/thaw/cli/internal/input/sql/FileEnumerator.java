package dev.thaw.cli.internal.input.sql;

import dev.thaw.cli.internal.input.ListedFile;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.PendingSplitsCheckpoint;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Assigns the files to the source's single reader, one at a time and in order. */
final class FileEnumerator
    implements SplitEnumerator<FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>> {
  private static final int READER = 0;

  private final SplitEnumeratorContext<FileSourceSplit> context;
  private final Deque<FileSourceSplit> pending;
  private final List<Path> found;
  private final @Nullable FolderWatcher watcher;
  private boolean isReaderWaiting;

  /**
   * @param watcher null if no more files will come
   */
  FileEnumerator(
      SplitEnumeratorContext<FileSourceSplit> context,
      PendingSplitsCheckpoint<FileSourceSplit> state,
      @Nullable FolderWatcher watcher) {
    this.context = context;
    this.pending = new ArrayDeque<>(state.getSplits());
    this.found = new ArrayList<>(state.getAlreadyProcessedPaths());
    this.watcher = watcher;
  }

  static FileSourceSplit split(ListedFile file) {
    return new FileSourceSplit(
        file.path().toString(), file.path(), 0, file.size(), file.modified(), file.size());
  }

  @Override
  public void start() {
    if (watcher != null) {
      context.callAsync(watcher::newFiles, this::add, 0, watcher.interval().toMillis());
    }
  }

  private void add(List<ListedFile> files, @Nullable Throwable failure) {
    if (failure != null) {
      ExceptionUtils.rethrow(failure);
    }
    for (ListedFile file : files) {
      found.add(file.path());
      pending.add(split(file));
    }
    assign();
  }

  @Override
  public void handleSplitRequest(int subtask, @Nullable String host) {
    if (subtask == READER) {
      isReaderWaiting = true;
      assign();
    } else {
      context.signalNoMoreSplits(subtask);
    }
  }

  private void assign() {
    if (!isReaderWaiting || !context.registeredReaders().containsKey(READER)) {
      return;
    }
    FileSourceSplit next = pending.poll();
    if (next != null) {
      isReaderWaiting = false;
      context.assignSplit(next, READER);
    } else if (watcher == null) {
      isReaderWaiting = false;
      context.signalNoMoreSplits(READER);
    }
  }

  /** Puts the files that a failed reader got since the last checkpoint back at the front. */
  @Override
  public void addSplitsBack(List<FileSourceSplit> splits, int subtask) {
    if (subtask == READER) {
      isReaderWaiting = false;
    }
    for (int i = splits.size() - 1; i >= 0; i--) {
      pending.addFirst(splits.get(i));
    }
  }

  @Override
  public void addReader(int subtask) {}

  @Override
  public PendingSplitsCheckpoint<FileSourceSplit> snapshotState(long checkpointId) {
    return PendingSplitsCheckpoint.fromCollectionSnapshot(pending, found);
  }

  @Override
  public void close() {}
}
