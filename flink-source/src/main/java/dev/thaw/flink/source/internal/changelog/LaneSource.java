package dev.thaw.flink.source.internal.changelog;

import static java.util.Objects.requireNonNull;

import dev.thaw.flink.common.internal.SkippableScan;
import dev.thaw.flink.common.internal.TableWritingSink;
import dev.thaw.flink.common.internal.row.ExactTimes;
import dev.thaw.flink.source.internal.downstream.Downstream;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.stream.ConsumerJob;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.metrics.scope.ScopeFormat;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * The Flink source. Each split is a lane, and lives as long as the job. So all changes of a key
 * come from one subtask. A restore with more readers than lanes divides the lanes before any row is
 * read.
 *
 * @param downstream set when Flink builds the job's graph, before it serializes the source
 * @param id random, and chosen when the source is added to a job
 */
record LaneSource(
    SourceSetup setup,
    boolean bounded,
    AtomicReference<Downstream> downstream,
    String id,
    List<SkipCheck> skipChecks)
    implements Source<RowData, LaneSplit, EnumeratorState>, SkippableScan, ExactTimes.Reader {
  @Override
  public void requireExactTimes() {
    setup.shape().views().requireExactTimes();
  }

  @Override
  public void skipIf(SkipCheck check) {
    skipChecks.add(check);
  }

  @Override
  public Boundedness getBoundedness() {
    return bounded ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<RowData, LaneSplit> createReader(SourceReaderContext context) {
    return new LaneSourceReader(setup, context, maySkip(context.metricGroup()));
  }

  private boolean maySkip(MetricGroup metrics) {
    Long scanned =
        setup.kind() == LaneLayout.Kind.SCAN ? setup.firstStart().get().firstSnapshotId() : null;
    return scanned != null
        && !skipChecks.isEmpty()
        && setup
                .recall()
                .in(TableAccess.handle(setup.loader().load()))
                .metadata()
                .history()
                .find(scanned)
            == null
        && skipChecks.stream().anyMatch(check -> check.allowsSkipping(jobOf(metrics)));
  }

  /** A source's contexts name their job only in the variables of their metrics. */
  private static JobID jobOf(MetricGroup metrics) {
    return JobID.fromHexString(metrics.getAllVariables().get(ScopeFormat.SCOPE_JOB_ID));
  }

  @Override
  public SplitEnumerator<LaneSplit, EnumeratorState> createEnumerator(
      SplitEnumeratorContext<LaneSplit> context) {
    return new LaneEnumerator(this, context, null);
  }

  @Override
  public SplitEnumerator<LaneSplit, EnumeratorState> restoreEnumerator(
      SplitEnumeratorContext<LaneSplit> context, EnumeratorState state) {
    return new LaneEnumerator(this, context, state);
  }

  /** The job as its consumer sees it, or null without a {@code consumer-id}. */
  @Nullable ConsumerJob consumerJob(MetricGroup metrics) {
    SourceSetup.Streaming streaming = setup.streaming();
    if (streaming == null || streaming.consumerId() == null) {
      return null;
    }
    JobID job = jobOf(metrics);
    Downstream after = requireNonNull(downstream.get());
    String holder = streaming.assumesStateless() ? null : after.rowsHeldBy();
    return new ConsumerJob(
        streaming.consumerId(),
        streaming.consumerExpiration(),
        id + "-" + job,
        after.tables().stream().map(table -> sinkOf(table, job)).toList(),
        after.otherCommitter(),
        streaming.hasUnalignedCheckpoints() ? ConsumerJob.UNALIGNED : holder,
        streaming.assumesStateless());
  }

  private ConsumerJob.Sink sinkOf(TableWritingSink.Destination table, JobID job) {
    return new ConsumerJob.Sink(
        table.tableUuid(),
        table.runPrefix(job),
        setup.retracts() && table.replacesRows(),
        () -> TableAccess.handle(table.loader().load()));
  }

  @Override
  public SimpleVersionedSerializer<LaneSplit> getSplitSerializer() {
    return LaneSplit.SERIALIZER;
  }

  @Override
  public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
    return EnumeratorState.SERIALIZER;
  }
}
