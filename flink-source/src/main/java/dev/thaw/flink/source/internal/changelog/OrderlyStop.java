package dev.thaw.flink.source.internal.changelog;

import dev.thaw.error.ThawException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delays a stream's failure after a schema change until a checkpoint has completed with every lane
 * between two steps. A position inside a step counts the rows of the old query, so the query for
 * the new schema could not continue from it.
 */
final class OrderlyStop {
  private static final Logger LOG = LoggerFactory.getLogger(OrderlyStop.class);

  private final boolean hasCheckpoints;
  private @Nullable ThawException reason;
  private long firstCheckpointAtRest = Long.MAX_VALUE;
  private boolean stored;

  OrderlyStop(boolean hasCheckpoints) {
    this.hasCheckpoints = hasCheckpoints;
  }

  void request(ThawException why) {
    if (reason == null) {
      LOG.warn(
          "The stream stops after the next checkpoint between two snapshots. {}", why.getMessage());
      reason = why;
    }
  }

  /** Once a stop is requested, lanes get no more steps. */
  boolean isRequested() {
    return reason != null;
  }

  void checkpointStarted(long checkpointId, boolean lanesAtRest) {
    if (reason != null && lanesAtRest) {
      firstCheckpointAtRest = Math.min(firstCheckpointAtRest, checkpointId);
    }
  }

  void checkpointCompleted(long checkpointId) {
    stored |= checkpointId >= firstCheckpointAtRest;
  }

  /** A reader has failed, and its lanes may be back inside a step. */
  void lanesRewound() {
    firstCheckpointAtRest = Long.MAX_VALUE;
  }

  void failIfDue() {
    if (reason != null && (stored || !hasCheckpoints)) {
      throw reason;
    }
  }
}
