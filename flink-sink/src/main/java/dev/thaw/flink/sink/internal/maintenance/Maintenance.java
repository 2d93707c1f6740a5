package dev.thaw.flink.sink.internal.maintenance;

import dev.thaw.flink.sink.internal.SinkSetup;
import dev.thaw.internal.base.task.BackgroundTask;
import dev.thaw.table.Cleanup;
import dev.thaw.table.Table;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/**
 * Maintains the table from one committer subtask: each compacts its share, and the first also
 * expires snapshots. It is no operator and has no state, so it is not in savepoints and never
 * delays a checkpoint. The table's properties say what to do, and changes to them apply while the
 * job runs.
 */
public final class Maintenance implements AutoCloseable {
  private static final Duration EXPIRY_INTERVAL = Duration.ofMinutes(1);
  // A table that only short jobs write to still needs expiry.
  private static final Duration EXPIRY_AT_END = Duration.ofSeconds(3);

  private final @Nullable BackgroundTask compaction;
  private final @Nullable BackgroundTask expiry;
  // Used by the expiry thread only.
  private @Nullable Cleanup cleanup;

  /** {@code committing} supplies the committer's own instance of the table. */
  public Maintenance(SinkSetup setup, CommitterInitContext context, Supplier<Table> committing) {
    String table = setup.loader().toString();
    MetricGroup metrics = context.metricGroup().addGroup("table", table);
    int subtask = context.getTaskInfo().getIndexOfThisSubtask();
    // Staged snapshots are on no branch, so their files cannot be compacted yet.
    compaction =
        setup.destination().wapId() != null
            ? null
            : new BackgroundTask(
                "Compaction " + subtask + " of table " + table,
                metrics.counter("compactionFailuresCount")::inc,
                CompactionPoller.SHORTEST_WAIT,
                new CompactionPoller(setup, context.getTaskInfo(), metrics));
    if (subtask != 0) {
      expiry = null;
      return;
    }
    Counter expired = metrics.counter("expiredSnapshotsCount");
    expiry =
        new BackgroundTask(
            "Expiry of table " + table,
            metrics.counter("expiryFailuresCount")::inc,
            EXPIRY_INTERVAL,
            () -> expire(committing, expired));
  }

  public void committed() {
    if (expiry != null) {
      expiry.request();
    }
  }

  @Override
  public void close() {
    if (compaction != null) {
      compaction.close(Duration.ZERO);
    }
    if (expiry != null) {
      expiry.close(EXPIRY_AT_END);
    }
  }

  private Duration expire(Supplier<Table> table, Counter expired) {
    if (cleanup == null) {
      cleanup = table.get().cleanup();
    }
    expired.inc(cleanup.applyRetention().snapshots());
    return EXPIRY_INTERVAL;
  }
}
