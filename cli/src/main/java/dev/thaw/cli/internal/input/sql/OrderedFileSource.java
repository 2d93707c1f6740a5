package dev.thaw.cli.internal.input.sql;

import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.order.ReadRules;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.FileSourceSplitSerializer;
import org.apache.flink.connector.file.src.impl.FileSourceReader;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads whole files one after another, with the reader of Flink's file source.
 *
 * @param files the files of a bounded table, checked and in order
 */
record OrderedFileSource(FileBulkFormat rows, ReadRules rules, List<ListedFile> files)
    implements Source<RowData, FileSourceSplit, FoundFiles> {
  @Override
  public Boundedness getBoundedness() {
    return rows.table().interval() == null ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<RowData, FileSourceSplit> createReader(SourceReaderContext context) {
    return new FileSourceReader<>(context, rows, context.getConfiguration());
  }

  @Override
  public SplitEnumerator<FileSourceSplit, FoundFiles> createEnumerator(
      SplitEnumeratorContext<FileSourceSplit> context) {
    List<FileSourceSplit> splits = files.stream().map(OrderedFileSource::split).toList();
    return enumerator(context, new FoundFiles(splits, files, List.of()), () -> {});
  }

  @Override
  public SplitEnumerator<FileSourceSplit, FoundFiles> restoreEnumerator(
      SplitEnumeratorContext<FileSourceSplit> context, FoundFiles state) {
    // A position in a file means nothing once the file has changed.
    return enumerator(
        context, state, () -> FolderWatcher.checkUnchanged(rows.table().folder(), state.found()));
  }

  private Enumerator enumerator(
      SplitEnumeratorContext<FileSourceSplit> context, FoundFiles state, Runnable check) {
    return new Enumerator(
        context,
        state,
        rows.table().interval() == null ? null : new FolderWatcher(rows, rules, state),
        check);
  }

  @Override
  public SimpleVersionedSerializer<FileSourceSplit> getSplitSerializer() {
    return FileSourceSplitSerializer.INSTANCE;
  }

  @Override
  public SimpleVersionedSerializer<FoundFiles> getEnumeratorCheckpointSerializer() {
    return new FoundFiles.Serializer();
  }

  static FileSourceSplit split(ListedFile file) {
    return new FileSourceSplit(
        file.path().toString(), file.path(), 0, file.size(), file.modified(), file.size());
  }

  static ListedFile file(FileSourceSplit split) {
    return new ListedFile(split.path(), split.length(), split.fileModificationTime());
  }

  /** Assigns the files to the source's single reader, one at a time and in order. */
  private static final class Enumerator implements SplitEnumerator<FileSourceSplit, FoundFiles> {
    private static final int READER = 0;

    private final SplitEnumeratorContext<FileSourceSplit> context;
    private final Deque<FileSourceSplit> pending;
    private final List<ListedFile> found;
    private final Collection<Path> foundByPath;
    private final @Nullable FolderWatcher watcher;
    private final Runnable check;
    private boolean isReaderWaiting;

    /**
     * @param watcher null if no more files will come
     * @param check runs at the start, since Flink ignores a failure of the restore and then hangs
     */
    Enumerator(
        SplitEnumeratorContext<FileSourceSplit> context,
        FoundFiles state,
        @Nullable FolderWatcher watcher,
        Runnable check) {
      this.check = check;
      this.context = context;
      this.pending = new ArrayDeque<>(state.pending());
      this.found = new ArrayList<>(state.found());
      this.foundByPath = state.foundByPath();
      this.watcher = watcher;
    }

    @Override
    public void start() {
      check.run();
      if (watcher != null) {
        context.callAsync(watcher::newFiles, this::add, 0, watcher.interval().toMillis());
      }
    }

    private void add(List<ListedFile> files, @Nullable Throwable failure) {
      if (failure != null) {
        ExceptionUtils.rethrow(failure);
      }
      for (ListedFile file : files) {
        found.add(file);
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
    public FoundFiles snapshotState(long checkpointId) {
      return new FoundFiles(List.copyOf(pending), List.copyOf(found), foundByPath);
    }

    @Override
    public void close() {}
  }
}
