package dev.thaw.flink.source.internal.setup;

import dev.thaw.catalog.TableLoader;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.filter.Filter;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.flink.common.internal.storage.FlinkStorage;
import dev.thaw.flink.source.internal.RowShape;
import dev.thaw.flink.source.internal.changelog.SourceSetup;
import dev.thaw.flink.source.internal.changelog.SourceTopology;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.operation.stream.ConsumerJob;
import dev.thaw.internal.operation.stream.ReadStart;
import dev.thaw.internal.operation.stream.StepPlanner;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.archive.Recall;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.schema.Schema;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one read, from SQL or from {@code ThawSource}, before they are checked.
 *
 * @param selected null for all columns
 * @param widerFilter a stored position may count the rows that pass this, in place of {@code
 *     filter}. It passes at least the same rows.
 * @param namingSchema the schema in which names are looked up, or null to let the options decide
 * @param declaredKey the columns that Flink assumes to be unique
 */
public record SourceRequest(
    TableLoader loader,
    Map<String, String> options,
    @Nullable List<String> selected,
    @Nullable RowType outputType,
    Filter filter,
    Filter widerFilter,
    @Nullable WatermarkStrategy<RowData> watermarks,
    ZoneId zone,
    @Nullable Schema namingSchema,
    List<String> declaredKey,
    @Nullable String uid) {
  public SourceRequest {
    loader = FlinkStorage.extend(loader);
  }

  /**
   * Checks the request and adds the source to the job.
   *
   * @param version the table version that decides "current" and "latest"; null for the newest
   */
  public DataStream<RowData> build(
      StreamExecutionEnvironment env, @Nullable TableMetadata version) {
    TableHandle table = TableAccess.handle(loader.load());
    TableMetadata metadata = Objects.requireNonNullElse(version, table.metadata());
    return table.explained(() -> SourceTopology.add(env, plan(env, table, metadata), uid));
  }

  private SourceSetup plan(
      StreamExecutionEnvironment env, TableHandle table, TableMetadata version) {
    ReadSettings settings = ReadSettings.of(options);
    Recall recall = settings.recall(zone);
    TableMetadata metadata = recall.addTo(table, version);
    ReadRange range = new ReadRange(settings, metadata.history(), zone);
    StepPlanner planner = range.planner();
    Schema schema =
        Objects.requireNonNullElseGet(
            namingSchema,
            () -> outputType == null ? settings.schemaIn(metadata, zone) : metadata.schema());
    ReadSettings.Emits emits = settings.emits(schema.hasKey());
    RowShape shape =
        RowShape.of(schema, selected == null ? schema.struct().names() : selected, outputType);
    if (shape.hasMetadata()
        && (emits == ReadSettings.Emits.ROWS || emits == ReadSettings.Emits.UPDATES)) {
      throw new InvalidInputException(
          "A retraction must equal the row that it retracts, but its metadata columns would differ."
              + " Leave those columns out, or set 'changelog-mode'='upsert' or"
              + " 'append-only'='true'.");
    }
    if (!settings.isScan()
        && shape.columns().fields().stream().anyMatch(MetadataColumns.ALL::contains)) {
      throw new InvalidInputException(
          "A row's file, position and lineage belong to one snapshot, and a read of changes has"
              + " many. Leave those columns out.");
    }
    LaneLayout.Kind kind =
        switch (emits) {
          case INSERTS ->
              settings.isScan() || (!settings.streaming() && planner.endSnapshotId() == null)
                  ? LaneLayout.Kind.SCAN
                  : LaneLayout.Kind.APPENDS;
          case ROWS -> LaneLayout.Kind.ROWS;
          case UPSERTS, UPDATES -> LaneLayout.Kind.KEYED;
        };
    List<Integer> keyIds = kind == LaneLayout.Kind.KEYED ? settings.keyIdsIn(schema) : List.of();
    Query query =
        new Query(
            shape.columns(),
            Condition.bind(filter, schema),
            keyIds,
            emits != ReadSettings.Emits.UPSERTS,
            // A watermark needs each row's time.
            emits == ReadSettings.Emits.UPSERTS && settings.keyOnlyDeletes() && watermarks == null);
    return new SourceSetup(
        loader,
        recall,
        metadata.uuid(),
        query,
        Condition.bind(widerFilter, schema),
        schema.keyIds(),
        keyIds.isEmpty() ? Query.keyIdsOf(schema, declaredKey) : query.keyIds(),
        shape,
        kind,
        planner,
        firstStart(range, planner, metadata),
        streaming(env, settings),
        settings.options().find(ReadOptions.SCAN_PARALLELISM),
        settings.options().find(ReadOptions.LANES),
        watermarks,
        settings.options());
  }

  /**
   * A restored stream does not use its start, which may have expired long ago. So a missing start
   * is stored as a failure, and thrown only if the job has no state.
   */
  private SourceSetup.FirstStart firstStart(
      ReadRange range, StepPlanner planner, TableMetadata metadata) {
    ReadSettings settings = range.settings();
    try {
      ReadStart start = range.start(metadata, planner);
      Set<String> gaps = settings.streaming() ? start.gapsAhead(metadata, planner) : Set.of();
      return new SourceSetup.FirstStart(start, null, gaps, settings.startsWithAllRows());
    } catch (NotFoundException e) {
      if (!settings.streaming()) {
        throw e;
      }
      return new SourceSetup.FirstStart(null, e, Set.of(), settings.startsWithAllRows());
    }
  }

  private static SourceSetup.@Nullable Streaming streaming(
      StreamExecutionEnvironment env, ReadSettings settings) {
    if (!settings.streaming()) {
      return null;
    }
    OptionValues options = settings.options();
    String consumerId = options.find(ReadOptions.CONSUMER_ID);
    if (env.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH) {
      throw new InvalidInputException(
          "'streaming'='true' gives a changelog, which batch mode cannot keep in order. Set"
              + " 'execution.runtime-mode' to 'streaming'.");
    } else if (consumerId != null && !env.getCheckpointConfig().isCheckpointingEnabled()) {
      throw new InvalidInputException(
          "A 'consumer-id' stores its position at checkpoints, and this job takes none. Set '"
              + CheckpointingOptions.CHECKPOINTING_INTERVAL.key()
              + "' before the source is added.");
    } else if (consumerId != null) {
      ConsumerJob.checkId(consumerId);
    }
    return new SourceSetup.Streaming(
        env.getCheckpointConfig().isCheckpointingEnabled(),
        env.getCheckpointConfig().isUnalignedCheckpointsEnabled(),
        options.get(ReadOptions.MONITOR_INTERVAL),
        options.get(ReadOptions.MAX_PLANNING_FAILURES),
        options.get(ReadOptions.IDLE_TIMEOUT),
        consumerId,
        options.get(ReadOptions.CONSUMER_EXPIRATION),
        options.get(ReadOptions.ASSUME_STATELESS));
  }
}
