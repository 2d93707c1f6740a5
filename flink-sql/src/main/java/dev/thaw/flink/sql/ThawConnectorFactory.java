package dev.thaw.flink.sql;

import dev.thaw.flink.sql.internal.connector.ConnectorTables;
import dev.thaw.flink.sql.internal.connector.RefusedTable;
import dev.thaw.flink.sql.internal.connector.TableFactory;
import dev.thaw.flink.sql.internal.option.ConnectorOptions;
import dev.thaw.flink.sql.internal.table.Target;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;

/**
 * For Flink to find, not to call: reads and writes a table that is declared with {@code
 * 'connector'='thaw'} in any other catalog.
 */
public final class ThawConnectorFactory extends TableFactory {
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
    return ConnectorOptions.keepingSecrets(
        context.getCatalogTable().getOptions(),
        () -> super.createDynamicTableSink(context),
        RefusedTable::new);
  }
}
