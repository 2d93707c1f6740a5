package dev.thaw.cli.internal.input.sql;

import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.order.FileOrder;
import dev.thaw.cli.internal.input.order.ReadRules;
import dev.thaw.error.InvalidInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsPartitionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Declares a file table's abilities to the planner, and builds its source. */
sealed class FileTableSource
    implements ScanTableSource,
        SupportsProjectionPushDown,
        SupportsReadingMetadata,
        SupportsLimitPushDown,
        SupportsFilterPushDown {
  /** Adds partition pruning. The planner prunes only once, so a watched table cannot offer it. */
  private static final class Prunable extends FileTableSource implements SupportsPartitionPushDown {
    Prunable(FileTable table, Supplier<StatementPurpose> purpose) {
      super(table, purpose);
    }

    @Override
    public Optional<List<Map<String, String>>> listPartitions() {
      FileTable table = super.table;
      try {
        List<ListedFile> files = table.folder().exists() ? table.folder().list() : List.of();
        PartitionFolders folders = table.partitions();
        return Optional.of(
            files.stream().map(folders::values).distinct().map(folders::formatted).toList());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void applyPartitions(List<Map<String, String>> remaining) {
      super.partitions =
          remaining.stream().map(super.table.partitions()::values).collect(Collectors.toSet());
    }
  }

  private final FileTable table;
  private final Supplier<StatementPurpose> purpose;
  private RowType produced;
  private List<String> metadata = List.of();
  private @Nullable Set<GenericRowData> partitions;
  private long limit = Long.MAX_VALUE;

  private FileTableSource(FileTable table, Supplier<StatementPurpose> purpose) {
    this.table = table;
    this.purpose = purpose;
    this.produced = table.columns();
  }

  /**
   * @param purpose gives the purpose of the statement that is being planned
   */
  static FileTableSource of(FileTable table, Supplier<StatementPurpose> purpose) {
    return table.interval() == null && table.partitions().canBePruned()
        ? new Prunable(table, purpose)
        : new FileTableSource(table, purpose);
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return table.format().hasChanges() ? ChangelogMode.all() : ChangelogMode.insertOnly();
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    return new DataStreamScanProvider() {
      @Override
      public DataStream<RowData> produceDataStream(
          ProviderContext names, StreamExecutionEnvironment environment) {
        // Flink gives the operators after a source its parallelism, up to the first shuffle by
        // key. So with one reader, the changes of each key stay in order.
        return environment
            .fromSource(
                source(purpose.get()),
                WatermarkStrategy.noWatermarks(),
                asSummaryString(),
                context.<RowData>createTypeInformation(produced))
            .setParallelism(1);
      }

      @Override
      public boolean isBounded() {
        return table.interval() == null;
      }
    };
  }

  private OrderedFileSource source(StatementPurpose statement) {
    FileBulkFormat rows =
        new FileBulkFormat(table, produced, metadata, statement.needsOldRows(table), limit);
    ReadRules rules = statement.rulesFor(table, rows.request().columns().getFieldNames());
    if (table.interval() != null || !statement.reads()) {
      return new OrderedFileSource(rows, rules, List.of());
    }
    try {
      List<ListedFile> files = new ArrayList<>();
      for (ListedFile file : table.folder().list()) {
        // This also refuses a file outside the partition folders, before the job starts.
        GenericRowData partition = table.partitions().values(file);
        if (partitions == null || partitions.contains(partition)) {
          files.add(file);
        }
      }
      return new OrderedFileSource(
          rows, rules, new FileOrder(table.format(), rows.request(), rules).all(files));
    } catch (InvalidInputException e) {
      throw statement.writes()
          ? new InvalidInputException(e.getMessage() + " No row was written.", e)
          : e;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public boolean supportsNestedProjection() {
    return false;
  }

  @Override
  public void applyProjection(int[][] fields, DataType producedType) {
    produced = (RowType) producedType.getLogicalType();
  }

  @Override
  public Map<String, DataType> listReadableMetadata() {
    return new TreeMap<>(FileBulkFormat.METADATA_TYPES);
  }

  @Override
  public void applyReadableMetadata(List<String> keys, DataType producedType) {
    metadata = List.copyOf(keys);
    produced = (RowType) producedType.getLogicalType();
  }

  @Override
  public void applyLimit(long rows) {
    // Any later change may replace or delete one of the first rows. Flink still applies the limit.
    limit = table.format().hasChanges() ? Long.MAX_VALUE : rows;
  }

  /**
   * Accepts filters only because plans compiled with Flink's connector push them down. Flink still
   * applies them all.
   */
  @Override
  public Result applyFilters(List<ResolvedExpression> filters) {
    return Result.of(filters, filters);
  }

  @Override
  public DynamicTableSource copy() {
    FileTableSource copy = of(table, purpose);
    copy.produced = produced;
    copy.metadata = metadata;
    copy.partitions = partitions;
    copy.limit = limit;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "Files in " + table.folder();
  }
}
