package dev.thaw.flink.sql.internal.connector;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.RowDataAppender;
import dev.thaw.flink.sink.ThawSink;
import dev.thaw.flink.sink.WriteChecks;
import dev.thaw.schema.Schema;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Tells the planner which changes the table takes, and builds the sink. */
final class ThawTableSink implements DynamicTableSink, SupportsPartitioning {
  private final Target target;
  private final Declaration declaration;
  private final ReadableConfig config;
  private Set<String> staticColumns = Set.of();

  private ThawTableSink(Target target, Declaration declaration, ReadableConfig config) {
    this.target = target;
    this.declaration = declaration;
    this.config = config;
  }

  static ThawTableSink of(Target target, Declaration declaration, ReadableConfig config) {
    if (!declaration.key().isEmpty() && !target.schema().hasKey()) {
      throw new InvalidInputException(
          "It has no primary key, so a write could not keep the declared key "
              + declaration.key()
              + " unique. Leave PRIMARY KEY out to append, or write to a table that has one.");
    }
    RowDataAppender.of(
        TableColumns.type(target.schema(), declaration.columns()), target.schema().struct());
    if (target.missing() != null) {
      WriteChecks.check(target.writeOptions(), target.schema(), Map.of());
    }
    return new ThawTableSink(target, declaration, config);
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
    return ChangelogMode.upsert(takesKeyOnlyDeletes());
  }

  // Such a delete has nulls in the other columns, and Flink's enforcer takes it for a bad row.
  private boolean takesKeyOnlyDeletes() {
    return NotNullEnforcer.isRedundant(target.schema(), declaration.columns(), config)
        || declaration.columns().getFields().stream()
            .allMatch(
                column ->
                    column.getType().isNullable() || declaration.key().contains(column.getName()));
  }

  @Override
  public void applyStaticPartition(Map<String, String> partition) {
    // The planner puts the values into the rows.
    staticColumns = Set.copyOf(partition.keySet());
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(Context sinkContext) {
    return (DataStreamSinkProvider)
        (context, input) -> target.explained(() -> build(context, input, sinkContext));
  }

  private DataStreamSink<RowData> build(
      ProviderContext context, DataStream<RowData> input, Context sinkContext) {
    Schema schema = target.schema();
    RowType declared = declaration.columns();
    TableColumns.checkOmitted(
        schema, sinkContext.getTargetColumns().map(this::namesOf).orElse(declared.getFieldNames()));
    target.createIfMissing();
    DataStream<RowData> rows =
        NotNullEnforcer.isRedundant(schema, declared, config)
                && !NotNullEnforcer.mayBeFromCompiledPlan(context, config)
            ? NotNullEnforcer.skip(input)
            : input;
    return ThawSink.forRowData(TableColumns.arrange(rows, schema, declared), target.loader())
        .inputType(TableColumns.type(schema, declared))
        .options(target.writeOptions())
        .uid(Uids.next(context, input.getExecutionEnvironment(), "thaw-sink", target.name()))
        .append();
  }

  private List<String> namesOf(int[][] positions) {
    return Stream.concat(
            staticColumns.stream(),
            Arrays.stream(positions).map(path -> declaration.names().get(path[0])))
        .toList();
  }

  @Override
  public DynamicTableSink copy() {
    ThawTableSink copy = new ThawTableSink(target, declaration, config);
    copy.staticColumns = staticColumns;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "Thaw " + target.name();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ThawTableSink sink
        && target.equals(sink.target)
        && declaration.equals(sink.declaration)
        && staticColumns.equals(sink.staticColumns);
  }

  @Override
  public int hashCode() {
    return Objects.hash(target, declaration, staticColumns);
  }
}
