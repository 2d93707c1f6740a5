package dev.thaw.flink.sink.internal.maintenance;

import dev.thaw.internal.base.task.BackgroundTask;
import dev.thaw.internal.operation.cleanup.SinkOrphans;
import dev.thaw.table.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/**
 * Maintains the table from one committer subtask: each compacts its share, and the first also
 * expires snapshots. It is no operator and has no state, so it is not in savepoints and never
 * delays a checkpoint. The table's properties say what to do, and changes to them apply while the
 * job runs.
 *
 * <p>A table that only short jobs write to needs maintenance too. So the subtask that has committed
 * does what is due for all of them as it closes.
 */
public final class Maintenance implements AutoCloseable {
  private static final Duration AFTER_END_OF_INPUT = Duration.ofMinutes(5);
  // Someone is waiting for a job that is being stopped or restarted.
  private static final Duration AFTER_STOP = Duration.ofSeconds(3);

  private final String table;
  private final List<BackgroundTask> tasks = new ArrayList<>();
  private final List<LastWork> lastWork = new ArrayList<>();
  private @Nullable BackgroundTask expiry;
  private @Nullable Duration grace;

  private record LastWork(String name, Runnable onFailure, Runnable work) {}

  /** {@code committing} supplies the committer's own instance of the table. */
  public Maintenance(
      MaintainedTable target, TaskInfo task, MetricGroup operator, Supplier<Table> committing) {
    table = target.loader().toString();
    MetricGroup metrics = operator.addGroup("table", table);
    int subtask = task.getIndexOfThisSubtask();
    if (target.compacts()) {
      String name = "Compaction " + subtask + " of table " + table;
      Runnable failed = metrics.counter("compactionFailuresCount")::inc;
      CompactionPoller poller = new CompactionPoller(target, task, metrics);
      tasks.add(new BackgroundTask(name, failed, CompactionPoller.SHORTEST_WAIT, poller));
      lastWork.add(
          new LastWork(name, failed, () -> poller.finish(AFTER_END_OF_INPUT.equals(grace))));
    }
    if (subtask == 0) {
      String name = "Expiry of table " + table;
      Runnable failed = metrics.counter("expiryFailuresCount")::inc;
      ExpiryPoller poller = new ExpiryPoller(target.job(), committing, metrics);
      expiry = new BackgroundTask(name, failed, ExpiryPoller.INTERVAL, poller);
      tasks.add(expiry);
      lastWork.add(new LastWork(name, failed, poller::get));
    }
  }

  public void committed(boolean inputEnded) {
    grace = inputEnded ? AFTER_END_OF_INPUT : AFTER_STOP;
    if (expiry != null && !inputEnded) {
      expiry.request();
    }
  }

  /** For a run that has committed the end of its input, and so has no later checkpoint. */
  public void removeOrphansAtClose(SinkOrphans orphans) {
    Runnable remove =
        () -> orphans.remove(Objects.requireNonNullElse(orphans.find(Set.of()), List.of()));
    lastWork.add(0, new LastWork("Orphan removal of table " + table, () -> {}, remove));
  }

  @Override
  public void close() {
    // An expiry that is cut short after its commit leaves orphans.
    Duration toFinishExpiry = Objects.requireNonNullElse(grace, AFTER_STOP);
    tasks.forEach(task -> task.close(task.equals(expiry) ? toFinishExpiry : Duration.ZERO));
    for (LastWork last : lastWork) {
      if (grace != null && !Thread.currentThread().isInterrupted()) {
        BackgroundTask.runOnce(last.name(), last.onFailure(), grace, last.work());
      }
    }
  }
}
