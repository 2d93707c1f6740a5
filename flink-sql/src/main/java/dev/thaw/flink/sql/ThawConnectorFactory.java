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
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;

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
    if (Staging.wantsSink()) {
      return new NewTableSink(
          context, () -> find(context, true), new NewDeclaration(context), SUBMISSIONS);
    }
    return ConnectorOptions.keepingSecrets(
        context.getCatalogTable().getOptions(),
        () -> super.createDynamicTableSink(context),
        RefusedTable::new);
  }

  /**
   * A table that fails when it is planned. If its factory failed instead, Flink's error would show
   * the options, which hold a secret.
   */
  private record RefusedTable(RuntimeException failure)
      implements ScanTableSource, DynamicTableSink {

    @Override
    public ChangelogMode getChangelogMode() {
      throw failure;
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
      throw failure;
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanTableSource.ScanContext context) {
      throw failure;
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
      throw failure;
    }

    @Override
    public RefusedTable copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      throw failure;
    }
  }
}
