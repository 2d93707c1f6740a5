package dev.thaw.flink.sql.internal.connector;

import dev.thaw.flink.sql.internal.option.SessionZone;
import dev.thaw.flink.sql.internal.option.TableOptions;
import dev.thaw.flink.sql.internal.planner.MissedStatement;
import dev.thaw.flink.sql.internal.planner.OptimizerStep;
import dev.thaw.flink.sql.internal.sink.ThawTableSink;
import dev.thaw.flink.sql.internal.source.PastColumns;
import dev.thaw.flink.sql.internal.source.ReadPlan;
import dev.thaw.flink.sql.internal.source.ThawTableSource;
import dev.thaw.flink.sql.internal.table.Declaration;
import dev.thaw.flink.sql.internal.table.Target;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;

/** Makes sources and sinks for the tables that a subclass finds. */
public abstract class TableFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory {

  /** Finds the table and checks the options. */
  protected abstract Target find(Context context, boolean writes);

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    OptimizerStep.addTo(context.getConfiguration());
    MissedStatement.checkScan();
    Target found = find(context, false);
    ResolvedSchema declared = context.getCatalogTable().getResolvedSchema();
    return found.explained(
        () -> {
          Target target =
              PastColumns.resolve(found, declared, SessionZone.of(context.getConfiguration()));
          return new ThawTableSource(
              ReadPlan.of(
                  target,
                  Declaration.checked(declared, target.schema()),
                  context.getConfiguration()),
              context.getConfiguration());
        });
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    Target target = find(context, true);

    return target.explained(
        () ->
            ThawTableSink.of(
                target, context.getCatalogTable().getResolvedSchema(), context.getConfiguration()));
  }

  @Override
  public final String factoryIdentifier() {
    return "thaw";
  }

  @Override
  public final Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public final Set<ConfigOption<?>> optionalOptions() {
    return Set.copyOf(TableOptions.READ_AND_WRITE);
  }
}
