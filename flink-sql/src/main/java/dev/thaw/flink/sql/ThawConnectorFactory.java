package dev.thaw.flink.sql;

import dev.thaw.flink.sql.internal.connector.ConnectorTables;
import dev.thaw.flink.sql.internal.connector.TableFactory;
import dev.thaw.flink.sql.internal.connector.Target;

/**
 * Reads and writes a table that is declared with {@code 'connector'='thaw'} in any other catalog.
 */
public final class ThawConnectorFactory extends TableFactory {
  @Override
  protected Target find(Context context, boolean writes) {
    return ConnectorTables.find(context, writes);
  }
}
