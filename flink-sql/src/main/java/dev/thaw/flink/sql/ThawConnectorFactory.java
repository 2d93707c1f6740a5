package dev.thaw.flink.sql;

import dev.thaw.flink.sql.internal.connector.ConnectorTables;
import dev.thaw.flink.sql.internal.connector.RefusedTable;
import dev.thaw.flink.sql.internal.connector.TableFactory;
import dev.thaw.flink.sql.internal.option.ConnectorOptions;
import dev.thaw.flink.sql.internal.planner.CallStack;
import dev.thaw.flink.sql.internal.planner.ParsedStatements;
import dev.thaw.flink.sql.internal.planner.Staging;
import dev.thaw.flink.sql.internal.planner.Submissions;
import dev.thaw.flink.sql.internal.sink.NewDeclaration;
import dev.thaw.flink.sql.internal.sink.NewTableSink;
import dev.thaw.flink.sql.internal.table.Target;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;

/**
 * Flink finds this factory; programs do not call it. It reads and writes a table that is declared
 * with {@code 'connector'='thaw'} in any other catalog.
 */
public final class ThawConnectorFactory extends TableFactory {
  private static final Submissions SUBMISSIONS = new Submissions();

  /** Flink creates every factory when a session starts, which is before its first statement. */
  public ThawConnectorFactory() {
    ParsedStatements.watch();
  }

  @Override
  protected Target find(Context context, boolean writes) {
    return ConnectorTables.find(context, writes);
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    return ConnectorOptions.keepingSecrets(
        context.getCatalogTable().getOptions(),
        () -> super.createDynamicTableSource(context),
        RefusedTable::new);
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    if (Staging.wantsSink(CallStack.current())) {
      return new NewTableSink(
          context, () -> find(context, true), new NewDeclaration(context), SUBMISSIONS);
    }
    return ConnectorOptions.keepingSecrets(
        context.getCatalogTable().getOptions(),
        () -> super.createDynamicTableSink(context),
        RefusedTable::new);
  }
}
