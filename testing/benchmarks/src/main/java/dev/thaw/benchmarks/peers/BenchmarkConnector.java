package dev.thaw.benchmarks.peers;

import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory.Context;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.RowKind;

/**
 * The connector {@code benchmark}: its source generates {@link Orders}, and its sink hands rows to
 * {@link Received}.
 */
public final class BenchmarkConnector
    implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  @Override
  public String factoryIdentifier() {
    return "benchmark";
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
      return step.orders().onlyInserts() || step.task() == Step.Task.LOOKUP
          ? ChangelogMode.insertOnly()
          : ChangelogMode.all();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
      Orders orders = step.orders();
      boolean probes = step.task() == Step.Task.LOOKUP;
      TypeInformation<RowData> type = context.createTypeInformation(rowType);
      return SourceProvider.of(
          new DataGeneratorSource<>(
              (Long number) ->
                  probes
                      ? GenericRowData.of(orders.idOf(orders.keyOf(number)))
                      : orders.change(number),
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

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    return new Check(StepMain.step());
  }

  private record Check(Step step) implements DynamicTableSink {
    @Override
    public ChangelogMode getChangelogMode(ChangelogMode offered) {
      // Deletes may hold only the key, or Flink would keep every row in state to complete Paimon's.
      return step.task() == Step.Task.READ_UPSERTS
          ? ChangelogMode.upsert(true)
          : offered.containsOnly(RowKind.INSERT) ? offered : ChangelogMode.all();
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
      Sink<RowData> sink = writer -> new Received(StepMain.step());
      return SinkV2Provider.of(sink);
    }

    @Override
    public DynamicTableSink copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return "check";
    }
  }
}
