package dev.thaw.flink.sql.internal.connector;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sink.internal.statement.ChangeColumns;
import dev.thaw.flink.sql.internal.option.ConnectorOptions;
import dev.thaw.flink.sql.internal.planner.OptimizerStep;
import dev.thaw.flink.sql.internal.planner.RowLocationColumns;
import dev.thaw.flink.sql.internal.sink.MergeSink;
import dev.thaw.flink.sql.internal.sink.RowChanges;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import dev.thaw.flink.sql.internal.table.Target;
import dev.thaw.internal.operation.edit.StatementKind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.operations.SourceQueryOperation;
import org.apache.flink.table.types.logical.RowType;

/**
 * A temporary catalog for planning one MERGE. It holds the target, with columns for each row's file
 * and position, and the sink for the changes.
 */
public final class MergeTables implements AutoCloseable {
  private static final String DATABASE = "merge";

  private final TableEnvironment session;
  private final String catalogName = "thaw-merge-" + UUID.randomUUID();
  private final Target target;
  private final ResolvedSchema declared;
  private final String tableName;
  private List<RowChanges.Step> steps = List.of();

  private MergeTables(TableEnvironment session, Target target, ContextResolvedTable table) {
    this.session = session;
    this.target = target;
    this.declared = table.getResolvedSchema();
    this.tableName = table.getIdentifier().getObjectName();
  }

  public static MergeTables register(
      TableEnvironment session, List<String> name, Map<String, String> hints) {

    ContextResolvedTable table =
        ((SourceQueryOperation) session.from(Tokens.quotedPath(name)).getQueryOperation())
            .getContextResolvedTable();
    MergeTables tables = new MergeTables(session, find(session, table, hints), table);
    if (session.getConfig().get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH) {
      throw new InvalidInputException(
              "MERGE INTO commits when its input ends, and so needs batch mode. SET"
                  + " 'execution.runtime-mode'='batch'.")
          .inTable(tables.target.name());
    }
    session.registerCatalog(
        tables.catalogName,
        new GenericInMemoryCatalog(tables.catalogName, DATABASE) {
          @Override
          public Optional<Factory> getFactory() {
            return Optional.of(tables.new Connector());
          }
        });
    session.createTable(
        tables.targetName(),
        TableDescriptor.forConnector("thaw")
            .schema(RowLocationColumns.added(table.getTable().getUnresolvedSchema()))
            .build());
    return tables;
  }

  private static Target find(
      TableEnvironment session, ContextResolvedTable table, Map<String, String> hints) {
    ClassLoader loader = MergeTables.class.getClassLoader();
    Factory factory =
        table.isPermanent() ? table.getCatalog().flatMap(Catalog::getFactory).orElse(null) : null;
    Map<String, String> options = new HashMap<>(table.getTable().getOptions());
    if (!(factory instanceof TableFactory)
        && "thaw".equals(options.get(ConnectorOptions.CONNECTOR))) {
      factory = FactoryUtil.discoverFactory(loader, DynamicTableSinkFactory.class, "thaw");
    }
    if (!(factory instanceof TableFactory thaw)
        || !(table.getResolvedTable() instanceof ResolvedCatalogTable resolved)) {
      throw new InvalidInputException(
          table.getIdentifier().asSummaryString()
              + " is not a Thaw table, so it cannot be merged into. Name one that is.");
    }
    options.putAll(hints);
    Target found =
        thaw.find(
            new FactoryUtil.DefaultDynamicTableContext(
                table.getIdentifier(),
                resolved.copy(options),
                Map.of(),
                session.getConfig(),
                loader,
                table.isTemporary()),
            true);
    return found.readingHead();
  }

  public String targetName() {
    return qualified(tableName);
  }

  private String qualified(String name) {
    return Tokens.quotedPath(List.of(catalogName, DATABASE, name));
  }

  /** The target's stored columns. */
  public RowType columns() {
    return (RowType) declared.toPhysicalRowDataType().getLogicalType();
  }

  public String nameOf(RowLocationColumns column) {
    return Tokens.quotedName(column.in(declared).getName());
  }

  /**
   * Returns the name of a table that takes each step's values, then a file, a position and the
   * step's number.
   */
  public String createSink(Supplier<List<RowChanges.Step>> checkedSteps) {
    steps = target.explained(checkedSteps);
    Schema.Builder schema = Schema.newBuilder();
    for (int number = 0; number < steps.size(); number++) {
      RowChanges.Step step = steps.get(number);
      for (String column : step.columns()) {
        schema.column(
            column + " of WHEN clause " + (number + 1),
            declared.getColumn(column).orElseThrow().getDataType().nullable());
      }
    }
    schema
        .column("$thaw_file", DataTypes.STRING())
        .column("$thaw_position", DataTypes.BIGINT())
        .column("$thaw_number", DataTypes.INT());
    String name = qualified("changes of " + tableName);
    session.createTable(name, TableDescriptor.forConnector("thaw").schema(schema.build()).build());
    return name;
  }

  @Override
  public void close() {
    session.executeSql("DROP CATALOG " + Tokens.quotedName(catalogName));
  }

  private final class Connector extends TableFactory {
    @Override
    protected Target find(Context context, boolean writes) {
      return target;
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
      List<RowType.RowField> all =
          ((RowType) context.getPhysicalRowDataType().getLogicalType()).getFields();
      OptimizerStep.addTo(context.getConfiguration());
      return new MergeSink(
          new RowChanges(StatementKind.MERGE, target, steps),
          new ChangeColumns(new RowType(all.subList(0, all.size() - 3)), true));
    }
  }
}
