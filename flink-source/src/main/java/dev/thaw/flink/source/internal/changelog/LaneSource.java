package dev.thaw.flink.source.internal.changelog;

import static java.util.Objects.requireNonNull;

import dev.thaw.flink.source.internal.downstream.Downstream;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;

/**
 * The source as Flink sees it. A split is a lane, and lives as long as the job. So wherever a
 * restore or rescale puts it, all of a key's changes come from one subtask, and the enumerator only
 * tells lanes where to go next.
 *
 * @param downstream set when Flink builds the job's graph, before it serializes the source
 */
record LaneSource(SourceSetup setup, boolean bounded, AtomicReference<Downstream> downstream)
    implements Source<RowData, LaneSplit, EnumeratorState> {
  @Override
  public Boundedness getBoundedness() {
    return bounded ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<RowData, LaneSplit> createReader(SourceReaderContext context) {
    return new LaneSourceReader(setup, context);
  }

  @Override
  public SplitEnumerator<LaneSplit, EnumeratorState> createEnumerator(
      SplitEnumeratorContext<LaneSplit> context) {
    return new LaneEnumerator(setup, requireNonNull(downstream.get()), context, null);
  }

  @Override
  public SplitEnumerator<LaneSplit, EnumeratorState> restoreEnumerator(
      SplitEnumeratorContext<LaneSplit> context, EnumeratorState state) {
    return new LaneEnumerator(setup, requireNonNull(downstream.get()), context, state);
  }

  @Override
  public SimpleVersionedSerializer<LaneSplit> getSplitSerializer() {
    return new LaneSplit.Serializer();
  }

  @Override
  public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
    return new EnumeratorState.Serializer();
  }
}
