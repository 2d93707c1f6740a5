package dev.thaw.flink.sql.internal.source;

import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.flink.source.internal.lookup.LookupSetup;
import dev.thaw.flink.source.internal.setup.LookupRequest;
import dev.thaw.flink.source.internal.setup.ReadOptions;
import dev.thaw.flink.source.internal.setup.ReadSettings;
import dev.thaw.flink.source.internal.setup.SourceRequest;
import dev.thaw.flink.sql.internal.definition.MetadataKeys;
import dev.thaw.flink.sql.internal.option.SessionZone;
import dev.thaw.flink.sql.internal.planner.ChangedTable;
import dev.thaw.flink.sql.internal.planner.DroppedTime;
import dev.thaw.flink.sql.internal.planner.KeyOnlyDeletes;
import dev.thaw.flink.sql.internal.planner.OptimizerStep;
import dev.thaw.flink.sql.internal.planner.StatementScans;
import dev.thaw.flink.sql.internal.planner.Uids;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.RowLevelModificationScanContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown.Result;
import org.apache.flink.table.connector.source.abilities.SupportsLookupCustomShuffle;
import org.apache.flink.table.connector.source.abilities.SupportsLookupCustomShuffle.InputDataPartitioner;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.abilities.SupportsRowLevelModificationScan;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Collects what the planner pushes down, and builds the source or lookup function from it. */
public final class ThawTableSource
    implements ScanTableSource,
        LookupTableSource,
        DroppedTime.Scan,
        KeyOnlyDeletes.Scan,
        SupportsProjectionPushDown,
        SupportsFilterPushDown,
        SupportsLookupCustomShuffle,
        SupportsReadingMetadata,
        SupportsWatermarkPushDown,
        SupportsRowLevelModificationScan {
  private final ReadPlan plan;
  private final ReadableConfig session;
  // Joins can share this source. Flink makes a join's function, then translates the joins in its
  // input, and only then asks for its partitioner.
  private final Deque<LookupSetup> awaitingShuffle = new ArrayDeque<>();
  private RowType columns;
  private List<String> metadataKeys = List.of();
  private PushedFilter pushed = PushedFilter.NONE;
  private BooleanSupplier mayOmitFromDeletes = () -> false;
  private @Nullable WatermarkStrategy<RowData> watermarks;

  public ThawTableSource(ReadPlan plan, ReadableConfig session) {
    this.session = session;
    this.plan = plan;
    this.columns = plan.declaration().columns();
  }

  @Override
  public Optional<String> tableWithoutTime() {
    boolean hasTime = plan.options().containsKey(ReadOptions.AS_OF_TIMESTAMP.key());
    return hasTime ? Optional.empty() : Optional.of(plan.target().name());
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return plan.changelogMode();
  }

  @Override
  public boolean supportsNestedProjection() {
    return false;
  }

  @Override
  public void applyProjection(int[][] projected, DataType produced) {
    List<RowType.RowField> all = plan.declaration().columns().getFields();
    columns = new RowType(Arrays.stream(projected).map(path -> all.get(path[0])).toList());
  }

  @Override
  public Map<String, DataType> listReadableMetadata() {
    return MetadataKeys.types();
  }

  @Override
  public void applyReadableMetadata(List<String> keys, DataType produced) {
    metadataKeys = List.copyOf(keys);
  }

  @Override
  public Result applyFilters(List<ResolvedExpression> offered) {
    pushed =
        PushedFilter.of(
            offered, tableName(), plan.target().schema(), plan.filterableColumns(), session);
    return pushed.answer();
  }

  @Override
  public String tableName() {
    return plan.target().name();
  }

  @Override
  public Filter neededRows() {
    return pushed.whole();
  }

  @Override
  public List<String> optionalInDeletes() {
    return plan.streaming() && ReadSettings.of(plan.options()).keyOnlyDeletes()
        ? plan.declaration().columns().getFieldNames().stream()
            .filter(name -> !plan.declaration().key().contains(name))
            .toList()
        : List.of();
  }

  @Override
  public void omitFromDeletesIf(BooleanSupplier allowed) {
    mayOmitFromDeletes = allowed;
  }

  @Override
  public void applyWatermark(WatermarkStrategy<RowData> strategy) {
    watermarks = strategy;
  }

  @Override
  public RowLevelModificationScanContext applyRowLevelModificationScan(
      RowLevelModificationType type, @Nullable RowLevelModificationScanContext earlier) {
    return new ChangedTable(plan.target(), plan.declaration().columns()).announce();
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext scanContext) {
    return new DataStreamScanProvider() {
      @Override
      public DataStream<RowData> produceDataStream(
          ProviderContext context, StreamExecutionEnvironment env) {
        return plan.target().explained(() -> build(context, env));
      }

      @Override
      public boolean isBounded() {
        return !plan.streaming();
      }
    };
  }

  private DataStream<RowData> build(ProviderContext context, StreamExecutionEnvironment env) {
    OptimizerStep.requireChecked(session);
    plan.checkNeeded(columns, metadataKeys);
    plan.checkStreamedMetadata(metadataKeys);
    plan.target().createIfMissing();
    SourceRequest source =
        request(Uids.nextOfSource(context, env, "thaw-source", plan.target().name()));
    return plan.streaming()
        ? source.build(env, null)
        : StatementScans.build(
            env, session, source, plan.target(), outputType().getFieldNames(), pushed.applied());
  }

  private RowType outputType() {
    List<RowType.RowField> output = new ArrayList<>(columns.getFields());
    for (String key : metadataKeys) {
      output.add(new RowType.RowField(key, MetadataKeys.typeOf(key).getLogicalType()));
    }
    return new RowType(false, output);
  }

  private SourceRequest request(@Nullable String uid) {
    RowType type = outputType();
    Map<String, String> options = new HashMap<>(plan.options());
    if (!mayOmitFromDeletes.getAsBoolean()) {
      options.remove(ReadOptions.KEY_ONLY_DELETES.key());
    }
    return new SourceRequest(
        plan.target().loader(),
        options,
        type.getFieldNames(),
        type,
        // Stored positions hold a hash of the filter's text, so this nesting must not change.
        Filter.all().and(pushed.applied()),
        Filter.all().and(pushed.accepted()),
        watermarks,
        SessionZone.of(session),
        ReadSettings.travelsInTime(plan.options()) ? plan.target().schema() : null,
        plan.declaration().key(),
        uid);
  }

  /** The optimizer calls this too, for plans that it may drop, so all work is in the provider. */
  @Override
  public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
    return (LookupFunctionProvider)
        () -> {
          LookupSetup lookup = plan.target().explained(() -> lookupBy(context.getKeys()));
          if (context.preferCustomShuffle()) {
            awaitingShuffle.push(lookup);
          }
          return lookup.function(context.preferCustomShuffle());
        };
  }

  private LookupSetup lookupBy(int[][] keyPaths) {
    OptimizerStep.requireChecked(session);
    plan.checkNeeded(columns, metadataKeys);
    if (Arrays.stream(keyPaths).anyMatch(path -> path.length != 1)) {
      throw new InvalidInputException(
          "A lookup join cannot find rows by a field inside a struct. Join on whole columns.");
    }
    plan.target().createIfMissing();
    return new LookupRequest(
            request(null),
            Arrays.stream(keyPaths).map(path -> path[0]).toList(),
            session.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH)
        .check();
  }

  @Override
  public Optional<InputDataPartitioner> getPartitioner() {
    return Optional.ofNullable(awaitingShuffle.poll()).flatMap(LookupSetup::partitioner);
  }

  @Override
  public DynamicTableSource copy() {
    ThawTableSource copy = new ThawTableSource(plan, session);
    copy.columns = columns;
    copy.metadataKeys = metadataKeys;
    copy.pushed = pushed;
    copy.mayOmitFromDeletes = mayOmitFromDeletes;
    copy.watermarks = watermarks;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "Thaw " + plan.target().name();
  }
}
