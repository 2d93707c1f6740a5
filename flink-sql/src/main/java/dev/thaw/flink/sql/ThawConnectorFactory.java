package dev.thaw.flink.sql;

import dev.thaw.flink.sql.internal.connector.ConnectorTables;
import dev.thaw.flink.sql.internal.connector.TableFactory;
import dev.thaw.flink.sql.internal.option.ConnectorOptions;
import dev.thaw.flink.sql.internal.planner.ParsedStatements;
import dev.thaw.flink.sql.internal.planner.Staging;
import dev.thaw.flink.sql.internal.planner.Submissions;
import dev.thaw.flink.sql.internal.sink.NewDeclaration;
import dev.thaw.flink.sql.internal.sink.NewTableSink;
import dev.thaw.flink.sql.internal.table.Target;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;

/**
 * Flink finds this factory; programs do not call it. It reads and writes a table that is declared
 * with {@code 'connector'='thaw'} in any other catalog.
 */
public final class ThawConnectorFactory extends TableFactory {
  private static final Submissions SUBMISSIONS = new Submissions();

  /** Flink creates every factory when a session starts. See MissedStatement for ADD JAR. */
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
        ScanTableSource.class,
        () -> super.createDynamicTableSource(context));
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    if (Staging.wantsSink()) {
      return new NewTableSink(
          context, () -> find(context, true), new NewDeclaration(context), SUBMISSIONS);
    }
    return ConnectorOptions.keepingSecrets(
        context.getCatalogTable().getOptions(),
        DynamicTableSink.class,
        () -> super.createDynamicTableSink(context));
  }
}
