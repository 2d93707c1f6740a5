package dev.thaw.benchmarks.peers;

import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.types.DataType;

/** The connector {@code orders}, which gives the changes of the step that runs in this JVM. */
public final class OrdersFactory implements DynamicTableSourceFactory {
  @Override
  public String factoryIdentifier() {
    return "orders";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    return new Generated(StepMain.step(), context.getPhysicalRowDataType());
  }

  private record Generated(Step step, DataType rowType) implements ScanTableSource {
    @Override
    public ChangelogMode getChangelogMode() {
      // No before-image is sent. If that were declared, Flink would work them out for Iceberg's
      // sink, at great cost.
      return step.orders().style() == Orders.Keys.ASCENDING
          ? ChangelogMode.insertOnly()
          : ChangelogMode.all();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
      Orders orders = step.orders();
      TypeInformation<RowData> type = context.createTypeInformation(rowType);
      return SourceProvider.of(
          new DataGeneratorSource<>(
              (Long number) -> orders.change(number),
              orders.changes(),
              step.task() == Step.Task.COMMIT
                  ? RateLimiterStrategy.perCheckpoint(Suite.ROWS_PER_COMMIT)
                  : RateLimiterStrategy.noOp(),
              type));
    }

    @Override
    public DynamicTableSource copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return "orders";
    }
  }
}
