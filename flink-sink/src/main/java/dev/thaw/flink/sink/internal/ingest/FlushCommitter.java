package dev.thaw.flink.sink.internal.ingest;

import dev.thaw.catalog.TableLoader;
import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.flink.sink.internal.CommitListeners;
import dev.thaw.flink.sink.internal.SinkSetup;
import dev.thaw.flink.sink.internal.maintenance.Maintenance;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.count.RowCommit;
import dev.thaw.internal.operation.ingest.Flush;
import dev.thaw.internal.operation.ingest.SinkCommit;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.table.Table;
import java.time.Duration;
import java.util.Collection;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits flushes in order. A failed commit fails the job, and is tried again after the restore.
 */
final class FlushCommitter implements Committer<PendingFlushes> {
  private static final Logger LOG = LoggerFactory.getLogger(FlushCommitter.class);

  private final TableLoader loader;
  private final JobID job;
  private final long restoredCheckpointId;
  private final @Nullable CommitMetrics metrics;
  private final Maintenance maintenance;
  private @Nullable Table loaded;

  FlushCommitter(SinkSetup setup, CommitterInitContext context) {
    this.loader = setup.loader();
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
  public void commit(Collection<CommitRequest<PendingFlushes>> requests) {
    requests.stream()
        .flatMap(request -> request.getCommittable().flushes().stream())
        .forEachOrdered(flush -> FatalFailures.guard(() -> commit(flush)));
  }

  private void commit(Flush flush) {
    TableHandle table = TableAccess.handle(table());
    long start = System.nanoTime();
    StoredSnapshot snapshot =
        SinkCommit.commit(table, flush, flush.checkpointId() <= restoredCheckpointId);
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
    maintenance.close();
  }
}
