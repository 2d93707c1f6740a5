package dev.thaw.cli.internal.input.sql;

import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.order.ReadRules;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.FileSourceSplitSerializer;
import org.apache.flink.connector.file.src.PendingSplitsCheckpoint;
import org.apache.flink.connector.file.src.PendingSplitsCheckpointSerializer;
import org.apache.flink.connector.file.src.impl.FileSourceReader;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;

/**
 * Reads whole files one after another, with the reader and the state of Flink's file source.
 *
 * @param files the files of a bounded table, checked and in order
 */
record OrderedFileSource(FileBulkFormat rows, ReadRules rules, List<ListedFile> files)
    implements Source<RowData, FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>> {
  @Override
  public Boundedness getBoundedness() {
    return rows.table().interval() == null ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<RowData, FileSourceSplit> createReader(SourceReaderContext context) {
    return new FileSourceReader<>(context, rows, context.getConfiguration());
  }

  @Override
  public SplitEnumerator<FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>>
      createEnumerator(SplitEnumeratorContext<FileSourceSplit> context) {
    return restoreEnumerator(
        context,
        PendingSplitsCheckpoint.fromCollectionSnapshot(
            files.stream().map(FileEnumerator::split).toList()));
  }

  @Override
  public SplitEnumerator<FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>>
      restoreEnumerator(
          SplitEnumeratorContext<FileSourceSplit> context,
          PendingSplitsCheckpoint<FileSourceSplit> state) {
    return new FileEnumerator(
        context,
        state,
        rows.table().interval() == null
            ? null
            : new FolderWatcher(rows, rules, state.getAlreadyProcessedPaths()));
  }

  @Override
  public SimpleVersionedSerializer<FileSourceSplit> getSplitSerializer() {
    return FileSourceSplitSerializer.INSTANCE;
  }

  @Override
  public SimpleVersionedSerializer<PendingSplitsCheckpoint<FileSourceSplit>>
      getEnumeratorCheckpointSerializer() {
    return new PendingSplitsCheckpointSerializer<>(getSplitSerializer());
  }
}
