package dev.thaw.flink.sink.internal.maintenance;

import dev.thaw.flink.common.internal.WorkspaceOptions;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.compact.CompactionResult;
import dev.thaw.internal.operation.compact.auto.AutoCompactor;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/** Compacts if that is due, and returns how long to wait before checking again. */
final class CompactionPoller implements Supplier<Duration> {
  static final Duration SHORTEST_WAIT = Duration.ofMillis(500);
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

  private final MaintainedTable table;
  private final int subtask;
  private final int parallelism;
  private final Consumer<CompactionResult> count;
  private @Nullable AutoCompactor compactor;
  private long lastRoundNanos = System.nanoTime();

  CompactionPoller(MaintainedTable table, TaskInfo task, MetricGroup metrics) {
    this.table = table;
    this.subtask = task.getIndexOfThisSubtask();
    this.parallelism = task.getNumberOfParallelSubtasks();
    Counter rewrittenFiles = metrics.counter("compactedDataFilesCount");
    Counter rewrittenBytes = metrics.counter("compactedDataFilesByteCount");
    Counter removedDeleteFiles = metrics.counter("compactedDeleteFilesCount");
    Counter conflicts = metrics.counter("compactionConflictsCount");
    this.count =
        outcome -> {
          rewrittenFiles.inc(outcome.removedDataFiles());
          rewrittenBytes.inc(outcome.removedDataBytes());
          removedDeleteFiles.inc(outcome.removedDeleteFiles());
          conflicts.inc(outcome.refusedDataFiles());
        };
  }

  @Override
  public synchronized Duration get() {
    if (compactor().poll()) {
      lastRoundNanos = System.nanoTime();
    }
    // Backing off keeps the catalog requests per round about the same at any checkpoint interval.
    Duration wait = Duration.ofNanos(System.nanoTime() - lastRoundNanos).dividedBy(4);
    return Collections.min(List.of(LONGEST_WAIT, Collections.max(List.of(SHORTEST_WAIT, wait))));
  }

  /** See {@link AutoCompactor#finish}. */
  synchronized void finish(boolean inputEnded) {
    compactor().finish(inputEnded);
  }

  private AutoCompactor compactor() {
    if (compactor == null) {
      // Loads its own handle, so that the committer never waits for a lock that this thread holds.
      compactor =
          new AutoCompactor(
              TableAccess.handle(table.loader().load()),
              table.job(),
              subtask,
              parallelism,
              WorkspaceOptions.workspace(table.options(), parallelism),
              count);
    }
    return compactor;
  }
}
