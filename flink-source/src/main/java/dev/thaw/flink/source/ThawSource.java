package dev.thaw.flink.source;

import dev.thaw.catalog.TableLoader;
import dev.thaw.filter.Filter;
import dev.thaw.flink.source.internal.RowShape;
import dev.thaw.flink.source.internal.setup.ReadOptions;
import dev.thaw.flink.source.internal.setup.SourceRequest;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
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

  private ZoneId zone = ZoneId.systemDefault();

  private ThawSource(TableLoader loader) {
    this.loader = loader;
  }

  /** Starts a source, which {@link #build} adds to a job. */
  public static ThawSource forRowData(TableLoader table) {
    return new ThawSource(table);
  }

  /** Whether to follow the table's commits as a changelog. Default: read one snapshot and end. */
  public ThawSource streaming(boolean follow) {
    return option(ReadOptions.STREAMING.key(), Boolean.toString(follow));
  }

  /** Sets a read option, as the manual lists them. */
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
   * {@code _row_id} and {@code _last_updated_sequence_number}. A read without retractions may end
   * the list with {@link #COMMIT_SNAPSHOT_ID} and {@link #COMMIT_TIMESTAMP}.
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
   * The zone for times in options that have no offset, and for times in errors. Default: the JVM's.
   */
  public ThawSource timeZone(ZoneId value) {
    zone = value;
    return this;
  }

  /** Names the source's state, so that a savepoint still fits after the job has changed. */
  public ThawSource uid(String value) {
    uid = value;
    return this;
  }

  /**
   * Checks the options and adds the source to the job. "Current" and "latest" refer to this moment.
   */
  public DataStream<RowData> build(StreamExecutionEnvironment env) {
    return new SourceRequest(
            loader,
            options,
            selected,
            outputType,
            filter,
            filter,
            watermarks,
            zone,
            null,
            List.of(),
            uid)
        .build(env, null);
  }
}
