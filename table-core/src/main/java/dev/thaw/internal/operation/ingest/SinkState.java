package dev.thaw.internal.operation.ingest;

import dev.thaw.internal.snapshot.metadata.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * A sink's state in Flink's checkpoints. A <em>run</em> lasts from one start or restore of the sink
 * to the next. Without checkpoints, a restart keeps its run.
 *
 * @param identity names the sink in the table, and does not depend on the Flink job id
 * @param flushes how many flushes it has numbered
 * @param lastRun the run that made the last of them; empty before the first. It tells apart two
 *     jobs that were started from one savepoint.
 * @param millis a time between that flush and the next
 */
public record SinkState(
    String identity, String tableUuid, String branch, long flushes, String lastRun, long millis) {
  public static SinkState fresh(String identity, String tableUuid, String branch, long nowMillis) {
    return new SinkState(identity, tableUuid, branch, 0, "", nowMillis);
  }

  public SinkState afterFlush(String run, long nowMillis) {
    return new SinkState(
        identity, tableUuid, branch, flushes + 1, run, Math.max(millis + 1, nowMillis));
  }

  /** Says why a sink cannot continue from this restored state, or returns null if it can. */
  public @Nullable String conflictWith(TableMetadata metadata) {
    return ReplacedRuns.contains(metadata, lastRun)
        ? "The table may be ahead of the restored state: another job has since taken over this"
            + " job's 'consumer-id', so continuing would write its rows again. Restore that job,"
            + " or start without state."
        : ProgressRecords.conflictWith(this, metadata);
  }

  public SinkState at(long nowMillis) {
    return new SinkState(
        identity, tableUuid, branch, flushes, lastRun, Math.max(millis, nowMillis));
  }
}
