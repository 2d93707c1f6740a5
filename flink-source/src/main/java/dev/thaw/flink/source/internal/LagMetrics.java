package dev.thaw.flink.source.internal;

import dev.thaw.internal.lane.Lane;
import dev.thaw.internal.lane.Position;
import dev.thaw.internal.metadata.StoredSnapshot;
import dev.thaw.internal.metadata.TableMetadata;
import dev.thaw.internal.stream.Route;
import java.time.Duration;
import java.util.List;
import org.apache.flink.metrics.MetricGroup;

/** How far the slowest lane is behind the table. */
final class LagMetrics {
  private volatile int snapshots;
  private volatile long oldestUnreadMillis;

  LagMetrics(MetricGroup group) {
    group.gauge("lagSnapshots", () -> snapshots);
    group.gauge(
        "lagSeconds",
        () ->
            snapshots == 0
                ? 0
                : Math.max(
                    0,
                    Duration.ofMillis(System.currentTimeMillis() - oldestUnreadMillis)
                        .toSeconds()));
  }

  void update(TableMetadata metadata, Route route, Lane slowest) {
    Position target = slowest.target();
    List<Position> later =
        route.after(metadata, target == null ? slowest.position() : target, Integer.MAX_VALUE);
    Position oldest = target != null ? target : later.isEmpty() ? null : later.get(0);
    if (oldest != null) {
      StoredSnapshot snapshot = Route.snapshotAt(metadata.history(), oldest);
      // A rollback is news as of its entry in the log, however old its snapshot is.
      oldestUnreadMillis =
          snapshot == null
              ? metadata.lastUpdatedMillis()
              : Math.max(oldest.logMillis(), snapshot.timestampMillis());
    }
    snapshots = later.size() + (target == null ? 0 : 1);
  }
}
