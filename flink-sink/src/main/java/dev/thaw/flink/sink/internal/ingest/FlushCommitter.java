package dev.thaw.flink.sink.internal.ingest;

import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.flink.common.internal.WorkspaceOptions;
import dev.thaw.flink.sink.internal.CommitListeners;
import dev.thaw.flink.sink.internal.SinkSetup;
import dev.thaw.flink.sink.internal.maintenance.MaintainedTable;
import dev.thaw.flink.sink.internal.maintenance.Maintenance;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.count.RowCommit;
import dev.thaw.internal.operation.ingest.Flush;
import dev.thaw.internal.operation.ingest.SinkCommit;
import dev.thaw.internal.operation.ingest.SinkTag;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.table.Table;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits flushes in order. A failed commit fails the job, and is tried again after the restore.
 */
final class FlushCommitter implements Committer<List<Flush>> {
  private static final Logger LOG = LoggerFactory.getLogger(FlushCommitter.class);

  private final SinkSetup setup;
  private final Supplier<Table> loader;
  private final JobID job;
  private final String runPrefix;
  private final long restoredCheckpointId;
  private final boolean followsFailure;
  private final @Nullable CommitMetrics metrics;
  private final Maintenance maintenance;
  private final Workspace workspace;
  private @Nullable Table loaded;
  private @Nullable CommitContext commits;
  // The run whose flushes that context commits, and the run before it.
  private String run = "";
  private String earlierRun = "";

  FlushCommitter(SinkSetup setup, String runPrefix, CommitterInitContext context) {
    this.setup = setup;
    this.loader = setup.loaderOf(context);
    this.runPrefix = runPrefix;
    this.workspace =
        WorkspaceOptions.workspace(
            setup.options(), context.getTaskInfo().getNumberOfParallelSubtasks());
    this.job = context.getJobInfo().getJobId();
    this.restoredCheckpointId = context.getRestoredCheckpointId().orElse(-1);
    // Only the first subtask commits. The others' gauges would suggest a stalled sink.
    this.metrics =
        context.getTaskInfo().getIndexOfThisSubtask() == 0
            ? new CommitMetrics(context.metricGroup().addGroup("table", setup.loader().toString()))
            : null;
    this.followsFailure = restoredCheckpointId >= 0 || context.getTaskInfo().getAttemptNumber() > 0;
    MaintainedTable maintained =
        new MaintainedTable(
            setup.loader(),
            setup.job().tagged(runPrefix),
            setup.options(),
            setup.destination().wapId() == null);
    this.maintenance =
        new Maintenance(maintained, context.getTaskInfo(), context.metricGroup(), this::table);
  }

  private synchronized Table table() {
    if (loaded == null) {
      loaded = loader.get();
    }
    return loaded;
  }

  @Override
  public void commit(Collection<CommitRequest<List<Flush>>> requests) {
    for (CommitRequest<List<Flush>> request : requests) {
      if (request.getCommittable().isEmpty()) {
        maintenance.committed(true);
      }
      request.getCommittable().forEach(flush -> FatalFailures.guard(() -> commit(flush)));
    }
  }

  private void commit(Flush flush) {
    TableHandle table = TableAccess.handle(table());
    if (commits == null || !run.equals(flush.state().lastRun())) {
      try (CommitContext ofEarlierRun = commits) {
        run = flush.state().lastRun();
        earlierRun = flush.previousRun();
        // Nothing bars the commit of a restored flush without tags, so none of its files gets one.
        Map<String, String> overrides =
            SinkTag.isOn(flush.files())
                ? setup.overridesWith(SinkTag.ofRun(run))
                : setup.job().overrides();
        commits = new CommitContext(table, overrides, workspace);
      }
    }
    long start = System.nanoTime();
    StoredSnapshot snapshot =
        SinkCommit.commit(commits, flush, flush.checkpointId() <= restoredCheckpointId);
    maintenance.committed(flush.last());
    // A restored flush may be of another job, which may still be running.
    if (flush.last()
        && run.startsWith(runPrefix)
        && (followsFailure || SinkTag.showsRetry(flush.files()))) {
      maintenance.removeOrphansAtClose(setup.orphansOf(table, run, earlierRun));
    }
    if (snapshot == null) {
      LOG.info(
          "Table {} has the flush of checkpoint {} already", table.name(), flush.checkpointId());
      return;
    }
    LOG.info(
        "Committed checkpoint {} to table {} as snapshot {}",
        flush.checkpointId(),
        table.name(),
        snapshot.id());
    CommitTarget destination = new CommitTarget(flush.state().branch(), flush.wapId());
    CommitListeners.announce(job, RowCommit.of(table, destination, snapshot));
    if (metrics != null) {
      metrics.committed(snapshot, Duration.ofNanos(System.nanoTime() - start));
    }
  }

  @Override
  public void close() {
    try (CommitContext open = commits) {
      maintenance.close();
    }
  }

  /** The committer's metrics, by the names that Iceberg's connector uses. */
  private static final class CommitMetrics {
    private final Counter snapshots;
    private final Map<String, Counter> bySummaryKey;
    private volatile long lastDurationMillis;
    private volatile long lastCommitNanos = System.nanoTime();

    CommitMetrics(MetricGroup group) {
      snapshots = group.counter("committedSnapshotsCount");
      bySummaryKey =
          Map.of(
              "added-data-files", group.counter("committedDataFilesCount"),
              "added-records", group.counter("committedDataFilesRecordCount"),
              "added-delete-files", group.counter("committedDeleteFilesCount"),
              "added-equality-deletes", group.counter("committedDeleteFilesRecordCount"));
      group.gauge("lastCommitDurationMs", () -> lastDurationMillis);
      group.gauge(
          "elapsedSecondsSinceLastSuccessfulCommit",
          () -> Duration.ofNanos(System.nanoTime() - lastCommitNanos).toSeconds());
    }

    void committed(StoredSnapshot snapshot, Duration took) {
      snapshots.inc();
      Map<String, String> summary = snapshot.summary();
      bySummaryKey.forEach(
          (key, counter) -> counter.inc(Long.parseLong(summary.getOrDefault(key, "0"))));
      lastDurationMillis = took.toMillis();
      lastCommitNanos = System.nanoTime();
    }
  }
}
