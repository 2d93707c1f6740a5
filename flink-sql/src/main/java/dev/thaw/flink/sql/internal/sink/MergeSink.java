package dev.thaw.flink.sql.internal.sink;

import dev.thaw.flink.sink.internal.statement.ChangeColumns;
import dev.thaw.flink.sql.internal.planner.DecimalCasts;
import java.util.List;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;

/** The sink of a MERGE's query, whose rows are the changes to make. */
public record MergeSink(RowChanges changes, ChangeColumns given)
    implements DynamicTableSink, DecimalCasts.Sink {
  @Override
  public DecimalCasts.Columns columns() {
    List<String> names = changes.steps().stream().flatMap(step -> step.columns().stream()).toList();
    return new DecimalCasts.Columns(changes.target().name(), names, List.of());
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    return ChangelogMode.insertOnly();
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(Context sinkContext) {
    return (DataStreamSinkProvider)
        (context, input) -> changes.target().explained(() -> changes.build(input, given));
  }

  @Override
  public DynamicTableSink copy() {
    return this;
  }

  @Override
  public String asSummaryString() {
    return "Thaw MERGE INTO " + changes.target().name();
  }
}
