package dev.thaw.flink.sink.internal.ingest;

import dev.thaw.catalog.TableLoader;
import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.flink.common.internal.WorkspaceOptions;
import dev.thaw.flink.sink.internal.CommitListeners;
import dev.thaw.flink.sink.internal.SinkSetup;
import dev.thaw.flink.sink.internal.maintenance.Maintenance;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.count.RowCommit;
import dev.thaw.internal.operation.ingest.Flush;
import dev.thaw.internal.operation.ingest.SinkCommit;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.table.Table;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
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

  private final TableLoader loader;
  private final Map<String, String> overrides;
  private final JobID job;
  private final long restoredCheckpointId;
  private final @Nullable CommitMetrics metrics;
  private final Maintenance maintenance;
  private final Workspace workspace;
  private @Nullable Table loaded;
  private @Nullable CommitContext commits;

  FlushCommitter(SinkSetup setup, CommitterInitContext context) {
    this.loader = setup.loader();
    this.overrides = setup.job().overrides();
    this.workspace =
        WorkspaceOptions.workspace(
            setup.options(), context.getTaskInfo().getNumberOfParallelSubtasks());
    this.job = context.getJobInfo().getJobId();
    this.restoredCheckpointId = context.getRestoredCheckpointId().orElse(-1);
    // Only the first subtask commits. The others' gauges would suggest a stalled sink.
    this.metrics =
        context.getTaskInfo().getIndexOfThisSubtask() == 0
            ? new CommitMetrics(context.metricGroup().addGroup("table", loader.toString()))
            : null;
    this.maintenance = new Maintenance(setup, context, this::table);
  }

  private synchronized Table table() {
    if (loaded == null) {
      loaded = loader.load();
    }
    return loaded;
  }

  @Override
  public void commit(Collection<CommitRequest<List<Flush>>> requests) {
    requests.stream()
        .flatMap(request -> request.getCommittable().stream())
        .forEachOrdered(flush -> FatalFailures.guard(() -> commit(flush)));
  }

  private void commit(Flush flush) {
    TableHandle table = TableAccess.handle(table());
    if (commits == null) {
      commits = new CommitContext(table, overrides, workspace);
    }
    long start = System.nanoTime();
    StoredSnapshot snapshot =
        SinkCommit.commit(commits, flush, flush.checkpointId() <= restoredCheckpointId);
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
    maintenance.committed();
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
