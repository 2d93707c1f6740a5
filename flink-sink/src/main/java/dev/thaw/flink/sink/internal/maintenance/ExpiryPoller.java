package dev.thaw.flink.sink.internal.maintenance;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.compact.auto.SinkJob;
import dev.thaw.table.Cleanup;
import dev.thaw.table.Table;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/** Applies the table's retention, and returns how long to wait before doing so again. */
final class ExpiryPoller implements Supplier<Duration> {
  static final Duration INTERVAL = Duration.ofMinutes(1);

  private final SinkJob job;
  private final Supplier<Table> table;
  private final Counter expired;
  private final long startNanos = System.nanoTime();
  private @Nullable Cleanup cleanup;

  ExpiryPoller(SinkJob job, Supplier<Table> table, MetricGroup metrics) {
    this.job = job;
    this.table = table;
    this.expired = metrics.counter("expiredSnapshotsCount");
  }

  @Override
  public synchronized Duration get() {
    if (cleanup == null) {
      Table loaded = table.get();
      if (System.nanoTime() - startNanos < INTERVAL.toNanos()
          && !job.hasTurnToExpire(TableAccess.handle(loaded).refresh())) {
        return INTERVAL;
      }
      cleanup = loaded.cleanup();
    }
    expired.inc(cleanup.applyRetention().snapshots());
    return INTERVAL;
  }
}
