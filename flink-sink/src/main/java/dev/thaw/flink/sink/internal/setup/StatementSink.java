package dev.thaw.flink.sink.internal.setup;

import dev.thaw.catalog.TableLoader;
import dev.thaw.flink.common.internal.JobObserver;
import dev.thaw.flink.common.internal.WorkspaceOptions;
import dev.thaw.flink.common.internal.row.RowDataAppender;
import dev.thaw.flink.common.internal.storage.FlinkStorage;
import dev.thaw.flink.sink.internal.CommitListeners;
import dev.thaw.flink.sink.internal.ingest.WriterSelector;
import dev.thaw.flink.sink.internal.statement.ChangeColumns;
import dev.thaw.flink.sink.internal.statement.CommittedStatementScans;
import dev.thaw.flink.sink.internal.statement.EditingWriter;
import dev.thaw.flink.sink.internal.statement.ReplacingWriter;
import dev.thaw.flink.sink.internal.statement.StatementCommitter;
import dev.thaw.flink.sink.internal.statement.StatementSetup;
import dev.thaw.flink.sink.internal.statement.StatementWriter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.operation.edit.OverwriteScope;
import dev.thaw.internal.operation.edit.RowActions;
import dev.thaw.internal.operation.edit.Statement;
import dev.thaw.internal.operation.edit.StatementKind;
import dev.thaw.internal.operation.edit.TableRead;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * Runs a batch statement that replaces rows: parallel writers, and one validated commit when they
 * have all ended.
 */
@Internal
public final class StatementSink {
  private final TableLoader loader;
  private final WriteSettings settings;
  private final Statement statement;

  public StatementSink(
      TableLoader loader, Map<String, String> options, StatementKind kind, List<TableRead> reads) {
    this.loader = FlinkStorage.extend(loader);
    this.settings = new WriteSettings(options);
    TableHandle table = TableAccess.handle(this.loader.load());
    TableMetadata metadata = table.metadata();
    if (kind == StatementKind.OVERWRITE) {
      settings.checkUpserts(metadata.schema());
    } else {
      settings.checkAgainst(metadata.schema());
    }
    settings.destination().parentIn(metadata);
    WritePlan plan = WritePlan.of(table, metadata, settings.overrides(metadata.properties()));
    this.statement =
        new Statement(
            kind,
            UUID.randomUUID(),
            metadata.lastSequenceNumber(),
            plan,
            settings.destination(),
            reads);
  }

  /** The schema and partitioning that the statement writes with, fixed when it was planned. */
  public WritePlan plan() {
    return statement.plan();
  }

  /** Writes whole rows in place of others. */
  public DataStreamSink<?> replace(
      DataStream<RowData> rows, RowType type, OverwriteScope replaced) {
    DataStream<RowData> shuffled = WriterSelector.shuffle(rows, plan(), type, parallelism(rows));
    return commit(
        shuffled,
        new ReplacingWriter(setup(replaced), RowDataAppender.of(type, plan().schema().struct())));
  }

  /** Updates, deletes and inserts single rows. */
  public DataStreamSink<?> change(
      DataStream<RowData> rows, ChangeColumns columns, RowActions actions) {
    DataStream<RowData> byFile =
        rows.partitionCustom(
            (hash, count) -> Math.floorMod(hash, count), new FileSelector(columns.file()));
    return commit(
        byFile,
        new EditingWriter(
            setup(new OverwriteScope.Chosen(actions.snapshotId())), columns, actions));
  }

  /** Deletes the matching rows without a job, on the calling thread. */
  public void remove(Condition condition) {
    CommitListeners.announce(
        null,
        statement.delete(
            TableAccess.handle(loader.load()),
            condition,
            WorkspaceOptions.workspace(settings.options(), 1)));
  }

  private StatementSetup setup(OverwriteScope replaced) {
    return new StatementSetup(loader, statement, replaced, settings.options());
  }

  private DataStreamSink<?> commit(DataStream<RowData> rows, StatementWriter writer) {
    String name = statement.kind() + " " + plan().tableName();
    SingleOutputStreamOperator<byte[]> prepared =
        rows.transform(name, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO, writer);
    prepared.getTransformation().setParallelism(parallelism(rows), settings.parallelism() != null);
    return JobObserver.attach(
            prepared,
            new CommittedStatementScans(prepared.getTransformation(), writer.setup())
                ::allowSkipping)
        .global()
        .sinkTo(new StatementCommitter(writer.setup()))
        .name("Commit " + name)
        .setParallelism(1)
        .setMaxParallelism(1);
  }

  private int parallelism(DataStream<RowData> rows) {
    return Objects.requireNonNullElse(settings.parallelism(), rows.getParallelism());
  }

  /** Sends all changes of one file to one writer, and spreads inserts round-robin. */
  private static final class FileSelector implements KeySelector<RowData, Integer> {
    private static final long serialVersionUID = 1L;
    // A few inserts then make one file, not one per writer.
    private static final int INSERTS_PER_TURN = 4096;

    private final int fileColumn;
    private long inserts;

    FileSelector(int fileColumn) {
      this.fileColumn = fileColumn;
    }

    @Override
    public Integer getKey(RowData row) {
      return HashCommon.murmurHash3(
          row.isNullAt(fileColumn)
              ? (int) (inserts++ / INSERTS_PER_TURN)
              : row.getString(fileColumn).hashCode());
    }
  }
}
