package dev.thaw.flink.source.internal.changelog;

import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Combines the lanes' watermarks. Once every lane has completed a step, the table's watermark
 * becomes the highest that any lane reported for it. So a lane without rows delays nothing, and no
 * row is late because its lane was slow.
 */
final class TableWatermark {
  private final Duration idleTimeout;

  private final NavigableMap<Long, Long> watermarksByStep = new TreeMap<>();
  private long watermark = Long.MIN_VALUE;
  private long lastActiveNanos = System.nanoTime();

  TableWatermark(Duration idleTimeout) {
    this.idleTimeout = idleTimeout;
  }

  void restart() {
    watermarksByStep.clear();
    watermark = Long.MIN_VALUE;
  }

  void report(long steps, long laneWatermark) {
    lastActiveNanos = System.nanoTime();
    watermarksByStep.merge(steps, laneWatermark, Math::max);
  }

  /** {@code completedSteps} is the slowest lane's count, or null until all lanes have reported. */
  LaneEvent.EventTime read(@Nullable Long completedSteps, boolean caughtUp) {
    if (completedSteps != null) {
      Map<Long, Long> passed = watermarksByStep.headMap(completedSteps, true);
      watermark = passed.values().stream().reduce(watermark, Math::max);
      passed.clear();
    }
    if (!caughtUp) {
      lastActiveNanos = System.nanoTime();
    }
    boolean idle =
        caughtUp
            && !idleTimeout.isZero()
            && Duration.ofNanos(System.nanoTime() - lastActiveNanos).compareTo(idleTimeout) >= 0;
    return new LaneEvent.EventTime(watermark, idle);
  }
}
