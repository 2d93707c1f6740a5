package dev.thaw.flink.source.internal.changelog;

import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.common.eventtime.TimestampAssignerSupplier;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkGeneratorSupplier;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.clock.RelativeClock;
import org.apache.flink.util.clock.SystemClock;

/**
 * Runs a watermark strategy over one lane's rows. The result is not emitted, but reported to the
 * enumerator, which combines all lanes.
 */
final class LaneWatermarks implements WatermarkOutput {
  private final TimestampAssigner<RowData> timestamps;
  private final WatermarkGenerator<RowData> generator;
  private long watermark = Long.MIN_VALUE;

  private record Context(MetricGroup metrics)
      implements TimestampAssignerSupplier.Context, WatermarkGeneratorSupplier.Context {
    @Override
    public MetricGroup getMetricGroup() {
      return metrics;
    }

    @Override
    public RelativeClock getInputActivityClock() {
      return SystemClock.getInstance();
    }
  }

  LaneWatermarks(WatermarkStrategy<RowData> strategy, MetricGroup metrics) {
    timestamps = strategy.createTimestampAssigner(new Context(metrics));
    generator = strategy.createWatermarkGenerator(new Context(metrics));
  }

  /** Feeds a row to the generator, and returns its timestamp. */
  long observe(RowData row) {
    long timestamp = timestamps.extractTimestamp(row, TimestampAssigner.NO_TIMESTAMP);
    generator.onEvent(row, timestamp, this);
    return timestamp;
  }

  long watermark() {
    generator.onPeriodicEmit(this);
    return watermark;
  }

  @Override
  public void emitWatermark(Watermark emitted) {
    watermark = Math.max(watermark, emitted.getTimestamp());
  }

  /**
   * Ignored: an idle lane delays no watermark, and the enumerator decides when the table is idle.
   */
  @Override
  public void markIdle() {}

  @Override
  public void markActive() {}
}
