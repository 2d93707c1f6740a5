package dev.thaw.internal.snapshot.consumer;

import dev.thaw.internal.data.encoding.KeyHash;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a read divides rows among its lanes. It is fixed while a job runs: if a row moved to another
 * lane, its changes could overtake each other. A restore may raise the count; see {@link
 * Inheritance}.
 *
 * @param hashIds the fields whose hash chooses a row's lane
 * @param hashSignature see {@link dev.thaw.internal.data.encoding.KeyHash#signature}
 */
public record LaneLayout(
    @Nullable String tableUuid,
    String branch,
    Kind kind,
    int laneCount,
    List<Integer> hashIds,
    String hashSignature)
    implements Serializable {
  /** The most lanes that can divide rows by hash: one for each slice. */
  public static final int MAX_HASHED_LANES = KeyHash.SLICES;

  LaneLayout withLaneCount(int count) {
    return new LaneLayout(tableUuid, branch, kind, count, hashIds, hashSignature);
  }

  public int firstSlice(int index) {
    return KeyHash.firstSliceOf(index, laneCount);
  }

  public int lastSlice(int index) {
    return firstSlice(index + 1) - 1;
  }

  /** What the lanes emit. */
  public enum Kind {
    /** The rows of one snapshot. */
    SCAN,
    /** Inserts, and a failure on anything else. */
    APPENDS,
    /** Inserts and deletes of whole rows. */
    ROWS,
    /** Inserts, updates and deletes by key. */
    KEYED;

    public boolean onlyInserts() {
      return this == SCAN || this == APPENDS;
    }
  }
}
