package dev.thaw.flink.source.internal.changelog;

import dev.thaw.internal.operation.stream.Lag;
import dev.thaw.internal.operation.stream.StepPlanner;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import org.apache.flink.metrics.MetricGroup;

/** How far the slowest lane is behind the table. */
final class LagMetrics {
  private volatile Lag lag = Lag.NONE;

  LagMetrics(MetricGroup group) {
    group.gauge("lagSnapshots", () -> lag.snapshots());
    group.gauge("lagSeconds", () -> lag.secondsAt(System.currentTimeMillis()));
  }

  void update(TableMetadata metadata, StepPlanner route, Lane slowest) {
    lag = Lag.of(metadata, route, slowest);
  }
}
