package dev.thaw.cli.internal.sql;

import java.util.Map;
import java.util.Properties;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.api.common.JobID;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;
import org.jspecify.annotations.Nullable;

/** Collects the progress of the current statement's jobs from Flink's metrics. */
public final class JobCounts implements AutoCloseable {
  private static final String REPORTER = "metrics.reporter.thaw-progress.";
  private static final String SESSION = "session";

  /** The open instances by id. Flink creates the reporter, and passes it only strings. */
  private static final Map<String, JobCounts> OPEN = new ConcurrentHashMap<>();

  private final String id = UUID.randomUUID().toString();
  private final Queue<Counter> rows = new ConcurrentLinkedQueue<>();
  private final Queue<Counter> snapshots = new ConcurrentLinkedQueue<>();
  private final Set<String> jobs = ConcurrentHashMap.newKeySet();
  private final Set<String> insertTargets = ConcurrentHashMap.newKeySet();

  JobCounts() {
    OPEN.put(id, this);
  }

  /** The settings that make a job report here. */
  Map<String, String> settings() {
    return Map.of(REPORTER + "factory.class", Factory.class.getName(), REPORTER + SESSION, id);
  }

  void reset() {
    rows.clear();
    snapshots.clear();
    jobs.clear();
    insertTargets.clear();
  }

  /** Whether a job belongs to the statement. Tasks register their metrics before any work. */
  boolean includes(JobID job) {
    return jobs.contains(job.toString());
  }

  /** The names of the tables that the jobs insert into. */
  Set<String> insertTargets() {
    return Set.copyOf(insertTargets);
  }

  public long rowsRead() {
    return rows.stream().mapToLong(Counter::getCount).sum();
  }

  /** Counts only the snapshots of inserts. */
  public long snapshotsCommitted() {
    return snapshots.stream().mapToLong(Counter::getCount).sum();
  }

  @Override
  public void close() {
    OPEN.remove(id);
  }

  /** Flink loads this as a service. */
  public static final class Factory implements MetricReporterFactory {
    @Override
    public MetricReporter createMetricReporter(Properties properties) {
      return new Reporter(OPEN.get(properties.getProperty(SESSION, "")));
    }
  }

  private record Reporter(@Nullable JobCounts counts) implements MetricReporter {
    @Override
    public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
      if (counts == null || !(metric instanceof Counter counter)) {
        return;
      }
      Map<String, String> variables = group.getAllVariables();
      counts.jobs.add(variables.getOrDefault("<job_id>", ""));
      String operator = variables.getOrDefault("<operator_name>", "");
      if (name.equals("numRecordsOut") && operator.startsWith("Source: ")) {
        counts.rows.add(counter);
      } else if (name.equals("committedSnapshotsCount")) {
        counts.snapshots.add(counter);
        counts.insertTargets.add(variables.getOrDefault("<table>", ""));
      }
    }

    /** The work of a task that has ended still counts. */
    @Override
    public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {}

    @Override
    public void open(MetricConfig config) {}

    @Override
    public void close() {}
  }
}
