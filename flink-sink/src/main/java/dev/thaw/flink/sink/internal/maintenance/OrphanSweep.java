package dev.thaw.flink.sink.internal.maintenance;

import dev.thaw.flink.sink.internal.SinkSetup;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.task.BackgroundTask;
import dev.thaw.internal.operation.cleanup.SinkOrphans;
import dev.thaw.internal.write.files.WrittenFiles;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/**
 * Removes the orphans of a sink's earlier runs, once, on a thread of its own. It belongs to the
 * operator that sees every writer and every checkpoint, since {@link SinkOrphans} needs both.
 */
public final class OrphanSweep implements AutoCloseable {
  // The commit follows its checkpoint's completion, in another task.
  private static final Duration AWAITING_COMMIT = Duration.ofSeconds(1);
  private static final Duration UNTIL_REQUESTED = Duration.ofDays(1);

  private final Supplier<SinkOrphans> open;
  private final Counter removed;
  private final Set<String> writers = ConcurrentHashMap.newKeySet();
  private final BackgroundTask task;
  private volatile long firstFlushId = Long.MAX_VALUE;
  private volatile long startedId;
  private volatile long completedId;
  private volatile boolean done;

  // Used by the task's thread only.
  private @Nullable SinkOrphans orphans;
  private @Nullable List<String> found;
  private long startedBeforeSearchEnded;

  public OrphanSweep(SinkSetup setup, String run, String earlierRun, MetricGroup operator) {
    MetricGroup metrics = operator.addGroup("table", setup.loader().toString());
    this.open = () -> setup.orphansOf(TableAccess.handle(setup.loader().load()), run, earlierRun);
    this.removed = metrics.counter("removedOrphanFilesCount");
    this.task =
        new BackgroundTask(
            "Orphan removal of table " + setup.loader(),
            metrics.counter("orphanRemovalFailuresCount")::inc,
            UNTIL_REQUESTED,
            this::step);
  }

  /** Notes this run's writers, whose files must stay. Each reports before its first checkpoint. */
  public void received(WrittenFiles files) {
    if (!done) {
      writers.addAll(files.writers());
    }
  }

  public void flushed(long checkpointId) {
    firstFlushId = Math.min(firstFlushId, checkpointId);
  }

  public void checkpointStarted(long checkpointId) {
    startedId = checkpointId;
  }

  public void checkpointCompleted(long checkpointId) {
    if (!done && checkpointId <= startedId) {
      completedId = Math.max(completedId, checkpointId);
      task.request();
    }
  }

  private Duration step() {
    if (done || completedId < firstFlushId) {
      return UNTIL_REQUESTED;
    }
    if (orphans == null) {
      orphans = open.get();
    }
    if (found == null) {
      found = orphans.find(writers);
      startedBeforeSearchEnded = startedId;
      if (found == null) {
        return AWAITING_COMMIT;
      }
    }
    // A checkpoint that started after the search shows that no newer run was writing during it.
    if (found.isEmpty() || completedId > startedBeforeSearchEnded) {
      removed.inc(orphans.remove(found));
      done = true;
      found = List.of();
    }
    return UNTIL_REQUESTED;
  }

  @Override
  public void close() {
    task.close(Duration.ZERO);
  }
}
