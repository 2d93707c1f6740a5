package dev.thaw.flink.source.internal.setup;

import dev.thaw.catalog.TableLoader;
import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.flink.common.internal.storage.FlinkStorage;
import dev.thaw.flink.source.internal.history.ChangesRead;
import dev.thaw.flink.source.internal.history.MetadataRead;
import dev.thaw.flink.source.internal.history.PartSource;
import dev.thaw.flink.source.internal.history.SplittableRead;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.operation.stream.ChangeStep;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.read.inspect.InspectedVersion;
import dev.thaw.internal.read.inspect.MetadataTable;
import dev.thaw.internal.snapshot.archive.Recall;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** A planned read of a table's changes or metadata. */
@Internal
public record HistoryRead(PartSource source) {

  private HistoryRead(
      TableLoader loader,
      Recall recall,
      TableMetadata metadata,
      SplittableRead read,
      ReadSettings settings) {
    this(
        new PartSource(
            FlinkStorage.extend(loader), recall, metadata.uuid(), read, settings.options()));
  }

  public static HistoryRead ofMetadata(
      TableLoader loader, MetadataTable kind, Map<String, String> options, ZoneId zone) {
    checkKeys(
        kind.name().toLowerCase(Locale.ROOT),
        options,
        kind.showsSnapshot() ? ReadOptions.FOR_A_SNAPSHOT : List.of());
    ReadSettings settings = ReadSettings.of(options);
    Recall recall = settings.recall(zone);
    InspectedVersion version =
        InspectedVersion.of(
            recall.in(TableAccess.handle(loader.load())),
            history -> settings.snapshotIn(history, zone));
    return new HistoryRead(
        loader, recall, version.metadata(), new MetadataRead(kind, version), settings);
  }

  /** {@code columns} are some of the current schema's, and changes to other columns are ignored. */
  public static HistoryRead ofChanges(
      TableLoader loader, RowType columns, Map<String, String> options, ZoneId zone) {
    checkKeys("changes", options, ReadOptions.FOR_CHANGES);
    ReadSettings settings = ReadSettings.ofChanges(options);
    Recall recall = settings.recall(zone);
    TableMetadata metadata = recall.addTo(TableAccess.handle(loader.load()));
    Schema schema = metadata.schema();
    List<ChangeStep> steps =
        new ReadRange(settings, metadata.history(), zone).changes().steps(metadata);
    Query query =
        new Query(
            Query.columnsOf(schema, columns.getFieldNames()),
            Condition.always(),
            settings.keyIdsIn(schema),
            true);
    return new HistoryRead(
        loader, recall, metadata, new ChangesRead(steps, query, columns), settings);
  }

  private static void checkKeys(String table, Map<String, String> options, List<Option<?>> own) {
    List<String> known =
        Stream.concat(own.stream(), ReadOptions.FOR_HISTORY.stream()).map(Option::key).toList();
    for (String key : options.keySet()) {
      if (!known.contains(key)) {
        throw new InvalidInputException(
            String.format(
                "'%s' is not an option of the $%s table. Those are: %s.",
                key, table, String.join(", ", known)));
      }
    }
    if (new OptionValues(options).get(ReadOptions.STREAMING)) {
      throw new InvalidInputException(
          ("The $%s table is read once, as of now. To follow its changes, read the table itself"
                  + " with 'streaming'='true'.")
              .formatted(table));
    }
  }

  public RowType type() {
    return source.read().type();
  }

  /**
   * The columns that {@link #filter} may test. With a key, only its columns, so that both rows of
   * an update are kept or dropped together.
   */
  public StructType filterableColumns() {
    if (source.read() instanceof ChangesRead changes) {
      Query query = changes.query();
      return new StructType(
          query.columns().fields().stream()
              .filter(column -> query.keyIds().isEmpty() || query.keyIds().contains(column.id()))
              .toList());
    }
    return Types.struct();
  }

  /** For {@code wider}, see {@link SourceRequest#widerFilter}. */
  public HistoryRead filter(Filter filter, Filter wider) {
    if (source.read() instanceof ChangesRead changes) {
      Schema schema = new Schema(0, filterableColumns(), List.of());
      SplittableRead read =
          changes.where(Condition.bind(filter, schema), Condition.bind(wider, schema));
      return new HistoryRead(
          new PartSource(
              source.loader(), source.recall(), source.tableUuid(), read, source.options()));
    }
    return this;
  }

  public DataStream<RowData> build(StreamExecutionEnvironment env, @Nullable String uid) {
    SingleOutputStreamOperator<RowData> rows =
        env.fromSource(
            source,
            WatermarkStrategy.noWatermarks(),
            "Thaw " + source.loader(),
            InternalTypeInfo.of(type()));
    if (uid != null) {
      rows.uid(uid);
    }
    Integer parallelism = source.options().find(ReadOptions.SCAN_PARALLELISM);
    return parallelism == null ? rows : rows.setParallelism(parallelism);
  }
}
