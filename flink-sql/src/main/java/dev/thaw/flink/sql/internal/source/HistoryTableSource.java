package dev.thaw.flink.sql.internal.source;

import dev.thaw.catalog.TableLoader;
import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.flink.source.internal.history.ChangesRead;
import dev.thaw.flink.source.internal.setup.HistoryRead;
import dev.thaw.flink.source.internal.setup.ReadOptions;
import dev.thaw.flink.sql.internal.definition.DerivedName;
import dev.thaw.flink.sql.internal.option.SessionZone;
import dev.thaw.flink.sql.internal.planner.DroppedTime;
import dev.thaw.flink.sql.internal.planner.OptimizerStep;
import dev.thaw.flink.sql.internal.planner.StatementFilters;
import dev.thaw.flink.sql.internal.planner.Uids;
import dev.thaw.internal.read.inspect.MetadataTable;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown.Result;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.logical.RowType;

/**
 * Reads a table's changes or one of its metadata tables. It accepts no projection, since an update
 * to a column that is not selected must still give a row.
 */
public final class HistoryTableSource
    implements ScanTableSource, SupportsFilterPushDown, DroppedTime.Scan, StatementFilters.Scan {
  private final String name;
  private final boolean hasTime;
  private final ReadableConfig session;
  private final HistoryRead read;
  private PushedFilter pushed = PushedFilter.NONE;

  private HistoryTableSource(
      String name, boolean hasTime, ReadableConfig session, HistoryRead read) {
    this.hasTime = hasTime;
    this.session = session;
    this.name = name;
    this.read = read;
  }

  public static HistoryTableSource of(
      TableLoader loader, DerivedName name, DynamicTableFactory.Context context) {
    OptimizerStep.addTo(context.getConfiguration());
    Map<String, String> options = context.getCatalogTable().getOptions();
    ZoneId zone = SessionZone.of(context.getConfiguration());
    RowType declared = (RowType) context.getPhysicalRowDataType().getLogicalType();
    int ownColumns = declared.getFieldCount() - ChangesRead.ADDED_COLUMNS.size();
    MetadataTable kind = name.metadataTable();
    HistoryRead read =
        kind == null
            ? HistoryRead.ofChanges(
                loader, new RowType(declared.getFields().subList(0, ownColumns)), options, zone)
            : HistoryRead.ofMetadata(loader, kind, options, zone);
    if (!read.type().getFields().equals(declared.getFields())) {
      throw new InvalidInputException(
          "Its schema or partitioning has changed since the statement was planned. Run it again.");
    }
    return new HistoryTableSource(
        name.table() + "$" + name.suffix(),
        options.containsKey(ReadOptions.AS_OF_TIMESTAMP.key()),
        context.getConfiguration(),
        read);
  }

  @Override
  public Optional<String> tableWithoutTime() {
    return hasTime ? Optional.empty() : Optional.of(name);
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return ChangelogMode.insertOnly();
  }

  @Override
  public Result applyFilters(List<ResolvedExpression> offered) {
    StructType filterable = read.filterableColumns();
    RowType columns =
        new RowType(
            read.type().getFields().stream()
                .filter(column -> filterable.indexOf(column.getName()) >= 0)
                .toList());
    pushed = PushedFilter.of(offered, name, new Schema(0, filterable, List.of()), columns, session);
    return pushed.answer();
  }

  @Override
  public String tableName() {
    return name;
  }

  @Override
  public Filter neededRows() {
    return pushed.whole();
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext scanContext) {
    return new DataStreamScanProvider() {
      @Override
      public DataStream<RowData> produceDataStream(
          ProviderContext context, StreamExecutionEnvironment env) {
        OptimizerStep.requireChecked(session);
        return read.filter(pushed.applied(), pushed.accepted())
            .build(env, Uids.nextOfSource(context, env, "thaw-history", name));
      }

      @Override
      public boolean isBounded() {
        return true;
      }
    };
  }

  @Override
  public DynamicTableSource copy() {
    HistoryTableSource copy = new HistoryTableSource(name, hasTime, session, read);
    copy.pushed = pushed;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "Thaw " + name;
  }
}
