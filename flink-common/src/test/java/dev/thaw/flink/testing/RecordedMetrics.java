package dev.thaw.flink.testing;

import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/**
 * The shared cluster's metric reporter, which lets a test read a running job's counters and gauges.
 */
public final class RecordedMetrics implements MetricReporter, MetricReporterFactory {
  private static final Map<Metric, String> NAMES = new ConcurrentHashMap<>();

  public static List<Long> values(JobClient job, String name) {
    return NAMES.entrySet().stream()
        .filter(entry -> entry.getValue().equals(job.getJobID() + name))
        .map(
            entry ->
                entry.getKey() instanceof Counter counter
                    ? counter.getCount()
                    : ((Number) ((Gauge<?>) entry.getKey()).getValue()).longValue())
        .toList();
  }

  public static long sum(JobClient job, String name) {
    return values(job, name).stream().mapToLong(Long::longValue).sum();
  }

  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    return this;
  }

  @Override
  public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
    NAMES.put(metric, group.getAllVariables().get("<job_id>") + name);
  }

  @Override
  public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
    NAMES.remove(metric);
  }

  @Override
  public void open(MetricConfig config) {}

  @Override
  public void close() {}
}
