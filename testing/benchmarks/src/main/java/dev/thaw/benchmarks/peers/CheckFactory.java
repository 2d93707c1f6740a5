package dev.thaw.benchmarks.peers;

import java.util.Set;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.types.RowKind;

/** The connector {@code check}, which hands rows to {@link Received}. */
public final class CheckFactory implements DynamicTableSinkFactory {
  @Override
  public String factoryIdentifier() {
    return "check";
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
