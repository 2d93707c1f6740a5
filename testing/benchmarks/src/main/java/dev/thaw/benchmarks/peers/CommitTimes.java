package dev.thaw.benchmarks.peers;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;
import org.apache.flink.metrics.reporter.Scheduled;

/** A metric reporter that samples how long the sink says its last commit took. */
public final class CommitTimes implements MetricReporterFactory, MetricReporter, Scheduled {
  private static final List<Long> SAMPLES = Collections.synchronizedList(new ArrayList<>());

  private final List<Gauge<?>> gauges = new CopyOnWriteArrayList<>();

  /** The mean over the last twentieth of the run. */
  static double latestMillis() {
    List<Long> all = List.copyOf(SAMPLES);
    return all.subList(all.size() * 19 / 20, all.size()).stream()
        .mapToLong(Long::longValue)
        .average()
        .orElseThrow();
  }

  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    return this;
  }

  @Override
  public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
    if (name.startsWith("lastCommitDuration") && metric instanceof Gauge<?> gauge) {
      gauges.add(gauge);
    }
  }

  @Override
  public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
    gauges.removeIf(metric::equals);
  }

  @Override
  public void report() {
    gauges.stream()
        .mapToLong(gauge -> ((Number) gauge.getValue()).longValue())
        .max()
        .ifPresent(SAMPLES::add);
  }

  @Override
  public void open(MetricConfig config) {}

  @Override
  public void close() {}
}
