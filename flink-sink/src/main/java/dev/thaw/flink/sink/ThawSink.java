package dev.thaw.flink.sink;

import dev.thaw.catalog.TableLoader;
import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.flink.common.internal.row.RowDataAppender;
import dev.thaw.flink.common.internal.storage.FlinkStorage;
import dev.thaw.flink.sink.internal.SinkSetup;
import dev.thaw.flink.sink.internal.ingest.CheckpointingChecks;
import dev.thaw.flink.sink.internal.ingest.SinkTopology;
import dev.thaw.flink.sink.internal.ingest.WriterSelector;
import dev.thaw.flink.sink.internal.setup.WriteOptions;
import dev.thaw.flink.sink.internal.setup.WriteSettings;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.compact.auto.SinkJob;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.schema.Schema;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Writes a stream into a table: one snapshot per checkpoint, exactly once.
 *
 * <p>In a table with a primary key, {@code +I} and {@code +U} replace the row, {@code -D} and
 * {@code -U} delete it, and the order of arrival decides, unless the table has a merge engine. A
 * table without one takes inserts only.
 *
 * <pre>{@code
 * ThawSink.forRowData(rows, catalog.loader(name)).uid("orders-sink").append();
 * }</pre>
 */
public final class ThawSink {
  private final DataStream<RowData> input;
  private final TableLoader loader;
  private final Map<String, String> options = new HashMap<>();
  private @Nullable RowType inputType;
  private @Nullable String uid;

  private ThawSink(DataStream<RowData> input, TableLoader loader) {
    this.input = input;
    this.loader = FlinkStorage.extend(loader);
  }

  /** Starts a sink, which {@link #append} adds to the job. */
  public static ThawSink forRowData(DataStream<RowData> input, TableLoader table) {
    return new ThawSink(input, table);
  }

  /**
   * The type of the rows, matched with the table's columns by position. Default: the stream's own
   * row type if it has one, or else the table's.
   */
  public ThawSink inputType(RowType type) {
    inputType = type;
    return this;
  }

  /**
   * Sets a write option, as the manual lists them, or a {@code write.*} table property for this
   * job.
   */
  public ThawSink option(String key, String value) {
    options.put(key, value);
    return this;
  }

  public ThawSink options(Map<String, String> values) {
    options.putAll(values);
    return this;
  }

  /** Names the sink's state, so that a savepoint still fits after the job has changed. */
  public ThawSink uid(String value) {
    uid = value;
    return this;
  }

  /** Checks the options, the input and the job's checkpointing, and adds the sink to the job. */
  public DataStreamSink<RowData> append() {
    TableHandle table = TableAccess.handle(loader.load());
    return table.explained(() -> append(table, new WriteSettings(options)));
  }

  private DataStreamSink<RowData> append(TableHandle table, WriteSettings settings) {
    TableMetadata metadata = table.metadata();
    settings.checkAgainst(metadata.schema());
    settings.destination().parentIn(metadata);
    Map<String, String> overrides = settings.overrides(metadata.properties());
    WritePlan plan = WritePlan.of(table, metadata, overrides);
    RowType rowType = rowType(plan.schema());
    CheckpointingChecks.check(input);
    SinkSetup setup =
        new SinkSetup(
            loader,
            plan,
            RowDataAppender.of(rowType, plan.schema().struct()),
            settings.destination(),
            settings.options().get(WriteOptions.ALLOW_TABLE_AHEAD),
            settings.options(),
            new SinkJob(
                plan.tableUuid(),
                settings.destination().branch(),
                overrides,
                metadata.lastSequenceNumber()));

    Integer configured = settings.parallelism();
    int parallelism = configured == null ? input.getParallelism() : configured;
    DataStreamSink<RowData> sink =
        WriterSelector.shuffle(input, plan, rowType, parallelism)
            .sinkTo(new SinkTopology(setup, uid != null, UUID.randomUUID().toString()))
            .name("Thaw " + table.name());
    sink.getTransformation().setParallelism(parallelism, configured != null);
    return uid == null ? sink : sink.uid(uid);
  }

  private RowType rowType(Schema schema) {
    if (inputType != null) {
      return inputType;
    }
    return input.getType() instanceof InternalTypeInfo<RowData> typed
        ? typed.toRowType()
        : FlinkTypes.toFlink(schema.struct());
  }
}
