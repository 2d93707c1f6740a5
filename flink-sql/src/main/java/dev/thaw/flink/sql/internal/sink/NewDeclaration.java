package dev.thaw.flink.sql.internal.sink;

import dev.thaw.error.AlreadyExistsException;
import dev.thaw.flink.sql.internal.planner.OptimizerStep;
import dev.thaw.flink.sql.internal.planner.Staging;
import java.util.Optional;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.connector.sink.abilities.SupportsStaging.StagingPurpose;
import org.apache.flink.table.factories.DynamicTableFactory;

/**
 * The entry that {@code CREATE TABLE … WITH ('connector'='thaw') AS} makes in another catalog.
 * Flink leaves that to the sink of a staged statement.
 *
 * <p>The JobManager cannot reach that catalog, so the entry outlives a job that fails. It then
 * points to no table, and the same statement may replace it.
 */
public record NewDeclaration(DynamicTableFactory.Context context) {
  public NewDeclaration {
    OptimizerStep.addTo(context.getConfiguration());
  }

  /** False if the name is another table's and the statement has {@code IF NOT EXISTS}. */
  boolean mayUseName(StagingPurpose purpose) {
    boolean taken =
        existing()
            .filter(
                old -> !old.getTable().getOptions().equals(context.getCatalogTable().getOptions()))
            .isPresent();
    if (taken && purpose == StagingPurpose.CREATE_TABLE_AS) {
      throw new AlreadyExistsException("It already exists. Drop it first, or choose another name.")
          .inTable(context.getObjectIdentifier().asSummaryString());
    } else if (taken && purpose != StagingPurpose.CREATE_TABLE_AS_IF_NOT_EXISTS) {
      throw Staging.cannotReplace().inTable(context.getObjectIdentifier().asSummaryString());
    }
    return !taken;
  }

  /** An earlier entry is kept only if the Iceberg table is not new. */
  void store(boolean tableIsNew) {
    if (tableIsNew && existing().isPresent()) {
      catalogs().dropTable(context.getObjectIdentifier(), true);
    }
    catalogs().createTable(context.getCatalogTable(), context.getObjectIdentifier(), true);
  }

  private Optional<ContextResolvedTable> existing() {
    return catalogs()
        .getTable(context.getObjectIdentifier())
        .filter(ContextResolvedTable::isPermanent);
  }

  private CatalogManager catalogs() {
    return OptimizerStep.catalogsOf(context.getConfiguration());
  }
}
