package dev.thaw.flink.sql.internal.sink;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.flink.common.internal.row.ExactTimes;
import dev.thaw.flink.common.internal.row.RowDataAppender;
import dev.thaw.flink.common.internal.storage.FlinkStorage;
import dev.thaw.flink.sink.ThawSink;
import dev.thaw.flink.sink.internal.setup.StatementSink;
import dev.thaw.flink.sink.internal.setup.WriteSettings;
import dev.thaw.flink.sql.internal.option.SessionZone;
import dev.thaw.flink.sql.internal.planner.ColumnOrigins;
import dev.thaw.flink.sql.internal.planner.DecimalCasts;
import dev.thaw.flink.sql.internal.planner.MergingInput;
import dev.thaw.flink.sql.internal.planner.NotNullEnforcer;
import dev.thaw.flink.sql.internal.planner.OptimizerStep;
import dev.thaw.flink.sql.internal.planner.PostgresCdcInputs;
import dev.thaw.flink.sql.internal.planner.StatementScans;
import dev.thaw.flink.sql.internal.planner.Uids;
import dev.thaw.flink.sql.internal.planner.UpdatingInput;
import dev.thaw.flink.sql.internal.retraction.StoredRows;
import dev.thaw.flink.sql.internal.table.Declaration;
import dev.thaw.flink.sql.internal.table.Target;
import dev.thaw.internal.operation.edit.OverwriteScope;
import dev.thaw.internal.operation.edit.StatementKind;
import dev.thaw.internal.operation.edit.TableRead;
import dev.thaw.internal.write.merge.MergeRules;
import dev.thaw.schema.Schema;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.RowLevelModificationScanContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsDeletePushDown;
import org.apache.flink.table.connector.sink.abilities.SupportsOverwrite;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelDelete;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelUpdate;
import org.apache.flink.table.connector.sink.abilities.SupportsTargetColumnWriting;
import org.apache.flink.table.connector.sink.abilities.SupportsTruncate;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Tells the planner which changes the table takes, and builds the sink. */
public final class ThawTableSink
    implements DynamicTableSink,
        DecimalCasts.Sink,
        SupportsPartitioning,
        SupportsOverwrite,
        SupportsTargetColumnWriting,
        MergingInput.Sink,
        SupportsTruncate,
        SupportsDeletePushDown,
        SupportsRowLevelDelete,
        SupportsRowLevelUpdate {
  private final Target target;
  private final Declaration declaration;
  private final ReadableConfig config;

  private Map<String, String> staticPartition = Map.of();
  private int @Nullable [][] targetColumns;
  private boolean overwrites;
  private @Nullable RowStatement rowStatement;
  private @Nullable DirectDelete directDelete;

  private ThawTableSink(Target target, Declaration declaration, ReadableConfig config) {

    this.target = target;
    this.declaration = declaration;
    this.config = config;
  }

  public static ThawTableSink of(Target target, ResolvedSchema declared, ReadableConfig config) {
    Declaration declaration = Declaration.checked(declared, target.schema());
    if (!declaration.key().isEmpty() && !target.schema().hasKey()) {
      throw new InvalidInputException(
          "It has no primary key, so a write could not keep the declared key "
              + declaration.key()
              + " unique. Leave PRIMARY KEY out to append, or write to a table that has one.");
    }
    RowDataAppender.of(
        TableColumns.type(target.schema(), declaration.columns()), target.schema().struct());
    if (target.missing() != null) {
      new WriteSettings(target.writeOptions()).checkForNewTable(target.schema(), Map.of());
    }
    OptimizerStep.addTo(config);
    return new ThawTableSink(target, declaration, config);
  }

  @Override
  public DecimalCasts.Columns columns() {
    List<String> names =
        rowStatement == null
            ? declaration.columns().getFieldNames()
            : rowStatement.updated().stream().map(Column::getName).toList();
    return new DecimalCasts.Columns(target.name(), names, declaration.key());
  }

  // Only upsert() gets Flink's SinkUpsertMaterializer, and from Flink 2.3 only insertOnly() takes a
  // plain INSERT of new rows.
  @Override
  public ChangelogMode getChangelogMode(ChangelogMode input) {
    if (input.containsOnly(RowKind.INSERT)) {
      return ChangelogMode.insertOnly();
    } else if (!target.schema().hasKey()) {
      throw new InvalidInputException(
              "The query updates or deletes rows, but a table without a primary key takes inserts"
                  + " only. Write to a table with a PRIMARY KEY, or use a query that only appends.")
          .inTable(target.name());
    } else if (declaration.key().isEmpty()) {
      // Without the key, the planner could leave out the retraction of a row whose key changes.
      throw new InvalidInputException(
              "The query updates or deletes rows, but the declaration lacks the table's key."
                  + " Declare PRIMARY KEY "
                  + target.schema().keyIds().stream()
                      .map(target.schema()::nameOf)
                      .collect(Collectors.joining(", ", "(", ")"))
                  + " NOT ENFORCED.")
          .inTable(target.name());
    }
    MergeRules rules = mergeRules(targetColumns);
    if (rules != null && rules.needsOldRows()) {
      return ChangelogMode.all();
    }
    return ChangelogMode.upsert(
        takesKeyOnlyDeletes() && (rules == null || rules.takesKeyOnlyDeletes()));
  }

  @Override
  public boolean applyTargetColumns(int[][] columns) {
    targetColumns = columns;
    return true;
  }

  @Override
  public boolean mergesChanges() {
    return mergeRules(targetColumns) != null;
  }

  /**
   * The rules for an INSERT of these columns. Null if it replaces rows, and for other statements.
   */
  private @Nullable MergeRules mergeRules(int @Nullable [][] columns) {
    if (rowStatement != null || overwrites) {
      return null;
    }
    return target.explained(
        () -> {
          MergeRules rules = target.mergeRules();
          return rules == null || rules.replacesRows() ? null : rules.writing(namesOf(columns));
        });
  }

  // Such a delete has nulls in the other columns, which Flink's null check would refuse.
  private boolean takesKeyOnlyDeletes() {
    return NotNullEnforcer.isRedundant(target.schema(), declaration.columns(), config)
        || declaration.columns().getFields().stream()
            .allMatch(
                column ->
                    column.getType().isNullable() || declaration.key().contains(column.getName()));
  }

  @Override
  public boolean addsToRows() {
    return !overwrites
        && target.missing() == null
        && target.loader().load().currentSnapshot().isPresent();
  }

  @Override
  public void applyStaticPartition(Map<String, String> partition) {
    // The planner puts the values into the rows, and would cut a time to whole seconds.
    for (RowType.RowField column : declaration.columns().getFields()) {
      String value = partition.getOrDefault(column.getName(), "");
      if (ExactTimes.occurIn(column.getType()) && value.matches(".*\\.0*[1-9].*")) {
        throw new InvalidInputException(
                "Flink drops the fraction of '%s' in a PARTITION clause. Select the value instead."
                    .formatted(value))
            .inTable(target.name());
      }
    }
    staticPartition = Map.copyOf(partition);
  }

  @Override
  public void applyOverwrite(boolean overwrite) {
    overwrites = overwrite;
  }

  @Override
  public void executeTruncation() {
    new DirectDelete(target, Filter.all()).run();
  }

  @Override
  public boolean applyDeleteFilters(List<ResolvedExpression> filters) {
    directDelete = target.explained(() -> DirectDelete.of(target, filters));
    return directDelete != null;
  }

  @Override
  public Optional<Long> executeDeletion() {
    requireNonNull(directDelete).run();
    return Optional.empty();
  }

  @Override
  public RowLevelDeleteInfo applyRowLevelDelete(@Nullable RowLevelModificationScanContext scan) {
    rowStatement =
        target.explained(
            () ->
                RowStatement.of(StatementKind.DELETE, target, declaration.all(), List.of(), scan));
    return rowStatement;
  }

  @Override
  public RowLevelUpdateInfo applyRowLevelUpdate(
      List<Column> updated, @Nullable RowLevelModificationScanContext scan) {
    rowStatement =
        target.explained(
            () -> RowStatement.of(StatementKind.UPDATE, target, declaration.all(), updated, scan));
    return rowStatement;
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(Context sinkContext) {
    return (DataStreamSinkProvider)
        (context, input) -> target.explained(() -> build(context, input, sinkContext));
  }

  private DataStreamSink<?> build(
      ProviderContext context, DataStream<RowData> input, Context sinkContext) {
    OptimizerStep.requireChecked(config);
    if (rowStatement != null) {
      return rowStatement.build(input);
    } else if (overwrites && !sinkContext.isBounded()) {
      throw new InvalidInputException(
          "INSERT OVERWRITE commits when its input ends, and so needs batch mode. SET"
              + " 'execution.runtime-mode'='batch'.");
    }
    PostgresCdcInputs.check(input);
    ExactTimes.require(input, declaration.columns());
    Schema schema = target.schema();
    RowType columns = declaration.columns();
    int[][] given = sinkContext.getTargetColumns().orElse(null);
    MergeRules rules = mergeRules(given);
    if (rules == null || !rules.mergesColumns()) {
      TableColumns.checkOmitted(schema, namesOf(given));
    }
    target.createIfMissing();
    boolean checksNulls =
        NotNullEnforcer.isRedundant(schema, columns, config)
            && !NotNullEnforcer.mayBeFromCompiledPlan(context, config);
    DataStream<RowData> rows = checksNulls ? NotNullEnforcer.skip(input) : input;
    if (!sinkContext.isBounded() && !declaration.key().isEmpty()) {
      rows =
          UpdatingInput.keepDeletes(
              rows,
              config,
              this::storedRows,
              checksNulls,
              takesKeyOnlyDeletes(),
              rules,
              ColumnOrigins.ofSink(columns.getFieldNames(), declaration.key()));
    }
    DataStream<RowData> arranged = TableColumns.arrange(rows, schema, columns);
    RowType type = TableColumns.type(schema, columns);
    List<TableRead> reads = StatementScans.readsOf(input, target);
    if (overwrites) {
      StatementSink sink =
          new StatementSink(target.loader(), target.writeOptions(), StatementKind.OVERWRITE, reads);
      return sink.replace(
          arranged,
          type,
          Overwrites.replaced(
              sink.plan(), staticPartition, target.writeOptions(), SessionZone.of(config)));
    } else if (sinkContext.isBounded() && schema.hasKey() && !reads.isEmpty() && rules == null) {
      // An upsert of the table's own rows could undo a commit made while it runs, so it is
      // validated. A merge is made with the newest row, and so undoes none.
      return new StatementSink(target.loader(), target.writeOptions(), StatementKind.INSERT, reads)
          .replace(arranged, type, new OverwriteScope.SameKeys());
    }
    return ThawSink.forRowData(arranged, target.loader())
        .inputType(type)
        .options(target.writeOptions())
        .options(rules == null ? Map.of() : rules.writeProperties())
        .uid(Uids.next(context, input.getExecutionEnvironment(), "thaw-sink", target.name()))
        .append();
  }

  private StoredRows storedRows() {
    return new StoredRows(
        FlinkStorage.extend(target.loader()),
        target.destination(),
        target.schema(),
        declaration.columns(),
        declaration.key());
  }

  private List<String> namesOf(int @Nullable [][] positions) {
    if (positions == null) {
      return declaration.columns().getFieldNames();
    }
    return Stream.concat(
            staticPartition.keySet().stream(),
            Arrays.stream(positions).map(path -> declaration.all().getColumnNames().get(path[0])))
        .toList();
  }

  @Override
  public DynamicTableSink copy() {
    ThawTableSink copy = new ThawTableSink(target, declaration, config);
    copy.staticPartition = staticPartition;
    copy.targetColumns = targetColumns;
    copy.overwrites = overwrites;
    copy.rowStatement = rowStatement;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "Thaw " + target.name();
  }
}
