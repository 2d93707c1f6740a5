package dev.thaw.flink.source.internal;

import dev.thaw.internal.lane.Lane;
import dev.thaw.internal.metadata.TableMetadata;
import dev.thaw.internal.stream.Lag;
import dev.thaw.internal.stream.Route;
import org.apache.flink.metrics.MetricGroup;

/** How far the slowest lane is behind the table. */
final class LagMetrics {
  private volatile Lag lag = Lag.NONE;

  LagMetrics(MetricGroup group) {
    group.gauge("lagSnapshots", () -> lag.snapshots());
    group.gauge("lagSeconds", () -> lag.secondsAt(System.currentTimeMillis()));
  }

  void update(TableMetadata metadata, Route route, Lane slowest) {
    lag = Lag.of(metadata, route, slowest);
  }
}
