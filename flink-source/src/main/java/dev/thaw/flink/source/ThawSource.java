package dev.thaw.flink.source;

import dev.thaw.catalog.TableLoader;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.filter.Filter;
import dev.thaw.flink.common.internal.FlinkStorage;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.flink.source.internal.RowShape;
import dev.thaw.flink.source.internal.SourceSetup;
import dev.thaw.flink.source.internal.SourceTopology;
import dev.thaw.flink.source.internal.setup.ReadOptions;
import dev.thaw.flink.source.internal.setup.ReadRange;
import dev.thaw.flink.source.internal.setup.ReadSettings;
import dev.thaw.internal.condition.Condition;
import dev.thaw.internal.diff.Query;
import dev.thaw.internal.file.OriginColumns;
import dev.thaw.internal.lane.LaneLayout;
import dev.thaw.internal.lane.NamedConsumer;
import dev.thaw.internal.metadata.TableMetadata;
import dev.thaw.internal.store.TableHandle;
import dev.thaw.internal.stream.Route;
import dev.thaw.schema.Schema;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.annotation.Internal;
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
 * Reads a table: the rows of one snapshot or, with {@code streaming}, a changelog in which each
 * key's changes keep their order at any parallelism.
 *
 * <pre>{@code
 * DataStream<RowData> changes =
 *     ThawSource.forRowData(catalog.loader(name)).streaming(true).uid("orders").build(env);
 * }</pre>
 */
public final class ThawSource {
  /** A BIGINT metadata column: the snapshot that a row was read from, or that made the change. */
  public static final String COMMIT_SNAPSHOT_ID = RowShape.SNAPSHOT_ID;

  /** A TIMESTAMP_LTZ(3) metadata column: when that snapshot was committed. */
  public static final String COMMIT_TIMESTAMP = RowShape.TIMESTAMP;

  private final TableLoader loader;
  private final Map<String, String> options = new HashMap<>();
  private @Nullable List<String> selected;
  private @Nullable RowType outputType;
  private Filter filter = Filter.all();
  private @Nullable WatermarkStrategy<RowData> watermarks;
  private @Nullable String uid;
  private @Nullable TableMetadata plannedWith;
  private ZoneId zone = ZoneId.systemDefault();
  private @Nullable Schema namingSchema;

  private ThawSource(TableLoader loader) {
    this.loader = FlinkStorage.extend(loader);
  }

  public static ThawSource forRowData(TableLoader table) {
    return new ThawSource(table);
  }

  public ThawSource streaming(boolean follow) {
    return option(ReadOptions.STREAMING.key(), Boolean.toString(follow));
  }

  /** Sets one of {@link ReadOptions}. */
  public ThawSource option(String key, String value) {
    options.put(key, value);
    return this;
  }

  public ThawSource options(Map<String, String> values) {
    options.putAll(values);
    return this;
  }

  /**
   * Reads only these columns, in this order. A scan may also name {@code _file}, {@code _pos},
   * {@code _row_id} and {@code _last_updated_sequence_number}. The commit's metadata columns may
   * come last where no row is retracted.
   */
  public ThawSource select(String... columns) {
    selected = List.of(columns);
    outputType = null;
    return this;
  }

  /**
   * As {@link #select}, with the Flink type of each column. The names are those of the current
   * schema.
   */
  public ThawSource outputType(RowType type) {
    selected = type.getFieldNames();
    outputType = type;
    return this;
  }

  /** Keeps only the rows that pass. In a changelog, an update out of the filter is a {@code -D}. */
  public ThawSource filter(Filter more) {
    filter = filter.and(more);
    return this;
  }

  /** Event time. The rows of a commit have no order, so watermarks advance between commits only. */
  public ThawSource watermarks(WatermarkStrategy<RowData> strategy) {
    watermarks = strategy;
    return this;
  }

  /**
   * The zone of the options' times that have no offset, and of those in errors. Default: the JVM's.
   */
  public ThawSource timeZone(ZoneId value) {
    zone = value;
    return this;
  }

  /** For Thaw's own modules: the one of the table's schemas in which names are looked up. */
  @Internal
  public ThawSource namesOf(Schema schema) {
    namingSchema = schema;
    return this;
  }

  /** Names the source's state, so that a savepoint still fits after the job has changed. */
  public ThawSource uid(String value) {
    uid = value;
    return this;
  }

  /**
   * Takes "current" from this version of the table. For Thaw's own modules: it may change in any
   * release.
   */
  @Internal
  public ThawSource plannedWith(TableMetadata metadata) {
    plannedWith = metadata;
    return this;
  }

  /** Checks the options, fixes "current" and "latest" as of now, and adds the source to the job. */
  public DataStream<RowData> build(StreamExecutionEnvironment env) {
    TableHandle table = loader.load().internal();
    return table.explained(() -> build(env, table, ReadSettings.of(options)));
  }

  private DataStream<RowData> build(
      StreamExecutionEnvironment env, TableHandle table, ReadSettings settings) {
    TableMetadata metadata = Objects.requireNonNullElse(plannedWith, table.metadata());
    ReadRange range = new ReadRange(settings, metadata.history(), zone);
    Route route = range.route();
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
          "A retraction must repeat the row that it takes back, which it would not with a metadata"
              + " column. Leave those columns out, or set 'changelog-mode'='upsert' or"
              + " 'append-only'='true'.");
    }
    if (!settings.isScan()
        && shape.columns().fields().stream().anyMatch(OriginColumns.ALL::contains)) {
      throw new InvalidInputException(
          "A row's file, position and lineage belong to one snapshot, and a read of changes has"
              + " many. Leave those columns out.");
    }
    LaneLayout.Kind kind =
        switch (emits) {
          case INSERTS ->
              settings.isScan() || (!settings.streaming() && route.endSnapshotId() == null)
                  ? LaneLayout.Kind.SCAN
                  : LaneLayout.Kind.APPENDS;
          case ROWS -> LaneLayout.Kind.ROWS;
          case UPSERTS, UPDATES -> LaneLayout.Kind.KEYED;
        };
    List<Integer> keyIds =
        kind != LaneLayout.Kind.KEYED
            ? List.of()
            : settings.keyColumns().isEmpty()
                ? schema.keyIds()
                : Query.keyIdsOf(schema, settings.keyColumns());
    Query query =
        new Query(
            shape.columns(),
            Condition.bind(filter, schema),
            keyIds,
            emits != ReadSettings.Emits.UPSERTS);
    SourceSetup setup =
        new SourceSetup(
            loader,
            metadata.uuid(),
            query,
            schema.keyIds(),
            shape,
            kind,
            route,
            firstStart(range, route, settings),
            following(env, settings),
            settings.options().find(ReadOptions.LANES),
            watermarks,
            settings.options());
    return SourceTopology.add(
        env, setup, settings.options().find(ReadOptions.SCAN_PARALLELISM), uid);
  }

  /**
   * A restored stream does not use its start, which may have expired long ago. So that failure
   * waits until it matters.
   */
  private static SourceSetup.FirstStart firstStart(
      ReadRange range, Route route, ReadSettings settings) {
    try {
      return new SourceSetup.FirstStart(range.start(route), null);
    } catch (NotFoundException e) {
      if (!settings.streaming()) {
        throw e;
      }
      return new SourceSetup.FirstStart(null, e);
    }
  }

  private static SourceSetup.@Nullable Following following(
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
          "A 'consumer-id' moves on at checkpoints, and this job takes none. Set '"
              + CheckpointingOptions.CHECKPOINTING_INTERVAL.key()
              + "' before the source is added.");
    }
    return new SourceSetup.Following(
        env.getCheckpointConfig().isCheckpointingEnabled(),
        options.get(ReadOptions.MONITOR_INTERVAL),
        options.get(ReadOptions.MAX_PLANNING_FAILURES),
        options.get(ReadOptions.IDLE_TIMEOUT),
        consumerId == null ? null : new NamedConsumer(consumerId),
        options.get(ReadOptions.CONSUMER_EXPIRATION));
  }
}
