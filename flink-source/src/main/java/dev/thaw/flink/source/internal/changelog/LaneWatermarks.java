package dev.thaw.flink.source.internal.changelog;

import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.streaming.api.operators.source.TimestampsAndWatermarksContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.clock.SystemClock;

/**
 * Runs a watermark strategy over one lane's rows. The result is not emitted, but reported to the
 * enumerator, which combines all lanes.
 */
final class LaneWatermarks implements WatermarkOutput {
  private final TimestampAssigner<RowData> timestamps;
  private final WatermarkGenerator<RowData> generator;
  private long watermark = Long.MIN_VALUE;

  LaneWatermarks(WatermarkStrategy<RowData> strategy, MetricGroup metrics) {
    var context = new TimestampsAndWatermarksContext(metrics, SystemClock.getInstance());
    timestamps = strategy.createTimestampAssigner(context);
    generator = strategy.createWatermarkGenerator(context);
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
