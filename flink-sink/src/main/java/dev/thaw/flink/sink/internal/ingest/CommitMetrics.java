package dev.thaw.flink.sink.internal.ingest;

import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;

/** The committer's metrics, by the names that Iceberg's connector uses. */
final class CommitMetrics {
  private final Counter snapshots;
  private final Map<String, Counter> bySummaryKey;
  private volatile long lastDurationMillis;
  private volatile long lastCommitNanos = System.nanoTime();

  CommitMetrics(MetricGroup group) {
    snapshots = group.counter("committedSnapshotsCount");
    bySummaryKey =
        Map.of(
            "added-data-files", group.counter("committedDataFilesCount"),
            "added-records", group.counter("committedDataFilesRecordCount"),
            "added-delete-files", group.counter("committedDeleteFilesCount"),
            "added-equality-deletes", group.counter("committedDeleteFilesRecordCount"));
    group.gauge("lastCommitDurationMs", () -> lastDurationMillis);
    group.gauge(
        "elapsedSecondsSinceLastSuccessfulCommit",
        () -> Duration.ofNanos(System.nanoTime() - lastCommitNanos).toSeconds());
  }

  void committed(StoredSnapshot snapshot, Duration took) {
    snapshots.inc();
    Map<String, String> summary = snapshot.summary();
    bySummaryKey.forEach(
        (key, counter) -> counter.inc(Long.parseLong(summary.getOrDefault(key, "0"))));
    lastDurationMillis = took.toMillis();
    lastCommitNanos = System.nanoTime();
  }
}
