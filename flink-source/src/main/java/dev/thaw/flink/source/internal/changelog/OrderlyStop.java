package dev.thaw.flink.source.internal.changelog;

import dev.thaw.error.ThawException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fails a stream only once a completed checkpoint has every lane between two steps. A position
 * inside a step counts the rows of one query, so the query that is planned for a new schema could
 * not go on from it.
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

  /** From then on, lanes get no more steps. */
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
