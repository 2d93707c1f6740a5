package dev.thaw.internal.operation.ingest;

import dev.thaw.internal.snapshot.metadata.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * What a sink remembers of itself.
 *
 * @param identity names the sink in the table, whatever its Flink job is called
 * @param flushes how many flushes it has numbered
 * @param lastRun the run that made the last of them; empty before the first. Two runs from one
 *     savepoint differ in it.
 * @param millis a time at or after that flush's, and before the next one's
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
    return ProgressRecords.objectionTo(this, metadata);
  }

  public SinkState at(long nowMillis) {
    return new SinkState(
        identity, tableUuid, branch, flushes, lastRun, Math.max(millis, nowMillis));
  }
}
