package dev.thaw.flink.sink.internal.ingest;

import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.flink.common.internal.WorkspaceOptions;
import dev.thaw.flink.common.internal.row.RowDataAppender;
import dev.thaw.flink.sink.internal.SinkSetup;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.ingest.SinkTag;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.internal.write.flush.TableView;
import dev.thaw.internal.write.flush.WriterAssigner;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.Schema;
import dev.thaw.table.Table;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.table.data.RowData;

/**
 * One writer subtask. It has no state, since it writes all that it holds to files at each
 * checkpoint.
 */
final class RowWriter implements CommittingSinkWriter<RowData, WrittenFiles> {
  private final ChangeWriter writer;
  private final ChangeWriter.RowSource<RowData> wholeRow;
  private final ChangeWriter.RowSource<RowData> retraction;
  private final Counter rows;
  private final Counter bytes;
  private final Counter dataFiles;
  private final Counter deleteFiles;
  private volatile long lastFlushMillis;
  private boolean announced;

  RowWriter(SinkSetup setup, String runPrefix, WriterInitContext context) {
    Schema schema = setup.plan().schema();
    boolean[] keyColumns = new boolean[schema.columns().size()];
    Arrays.stream(WriterAssigner.columnsHolding(schema, schema.keyIds()))
        .forEach(position -> keyColumns[position] = true);
    RowDataAppender appender = setup.appender();
    wholeRow = appender::append;
    Workspace workspace =
        WorkspaceOptions.workspace(
            setup.options(), context.getTaskInfo().getNumberOfParallelSubtasks());
    SinkTag tag = SinkTag.ofWriter(runPrefix, context.getTaskInfo().getAttemptNumber() > 0);
    writer =
        new ChangeWriter(
            setup.loader().storage(),
            setup.plan().overriddenBy(setup.overridesWith(tag)),
            workspace,
            viewOf(setup, context, workspace));
    retraction =
        writer.readsRetractions()
            ? wholeRow
            : (row, batch) -> appender.appendOnly(row, batch, keyColumns);
    SinkWriterMetricGroup metrics = context.metricGroup();
    rows = metrics.getNumRecordsSendCounter();
    bytes = metrics.getNumBytesSendCounter();
    MetricGroup own = metrics.addGroup("table", setup.plan().tableName());
    dataFiles = own.counter("flushedDataFiles");
    deleteFiles = own.counter("flushedDeleteFiles");
    own.gauge("lastFlushDurationMs", () -> lastFlushMillis);
  }

  /** {@link WriterSelector} makes key groups ascend with the hash, so they tell the slices. */
  private static TableView viewOf(SinkSetup setup, WriterInitContext context, Workspace workspace) {
    TaskInfo task = context.getTaskInfo();
    Supplier<Table> loader = setup.loaderOf(context);
    int groups = task.getMaxNumberOfParallelSubtasks();
    int writers = task.getNumberOfParallelSubtasks();
    KeyGroupRange own =
        KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
            groups, writers, task.getIndexOfThisSubtask());
    return TableView.ofSinkWriter(
        () -> TableAccess.handle(loader.get()),
        setup.destination(),
        workspace,
        writers,
        (double) own.getStartKeyGroup() / groups,
        (own.getEndKeyGroup() + 1.0) / groups);
  }

  @Override
  public void write(RowData row, Context context) {
    ChangeKind kind =
        switch (row.getRowKind()) {
          case INSERT -> ChangeKind.INSERT;
          case UPDATE_BEFORE -> ChangeKind.UPDATE_BEFORE;
          case UPDATE_AFTER -> ChangeKind.UPDATE_AFTER;
          case DELETE -> ChangeKind.DELETE;
        };
    try {
      writer.write(kind, row, kind.adds() ? wholeRow : retraction);
    } catch (ThawException e) {
      throw FatalFailures.forFlink(e);
    }
    rows.inc();
  }

  /** Flink always follows this with {@link #prepareCommit}, which does the work. */
  @Override
  public void flush(boolean endOfInput) {}

  @Override
  public Collection<WrittenFiles> prepareCommit() {
    long start = System.nanoTime();
    WrittenFiles written;
    try {
      written = writer.flush();
    } catch (ThawException e) {
      throw FatalFailures.forFlink(e);
    }
    lastFlushMillis = Duration.ofNanos(System.nanoTime() - start).toMillis();
    for (ContentFile file : written.files()) {
      (file.content() == ContentFile.Content.DATA ? dataFiles : deleteFiles).inc();
      bytes.inc(file.sizeInBytes());
    }
    // The aggregator must know every writer, or it would take an idle one's next files for orphans.
    List<WrittenFiles> ifIdle = announced ? List.of() : List.of(writer.announcement());
    announced = true;
    return written.allFiles().isEmpty() ? ifIdle : List.of(written);
  }

  @Override
  public void close() {
    writer.close();
  }
}
