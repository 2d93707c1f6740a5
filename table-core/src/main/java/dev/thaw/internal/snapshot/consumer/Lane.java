package dev.thaw.internal.snapshot.consumer;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One of the parallel parts of a read, and its progress. A lane advances in <em>steps</em>, each
 * from one snapshot to a later one. This record is a reader's whole state, however far behind it
 * is.
 *
 * @param position the end of the last completed step
 * @param target the end of the step under way; null between steps
 * @param emitted how many rows of that step have been emitted
 * @param queryHash identifies the query that those rows were counted under
 * @param steps the steps completed
 * @param stride how many steps the one under way counts for: more than one if it skips snapshots
 *     that other lanes have read, and that have expired since
 */
public record Lane(
    LaneLayout layout,
    int index,
    Position position,
    @Nullable Position target,
    long emitted,
    long queryHash,
    long steps,
    int stride)
    implements Serializable {
  public static Lane slowest(Collection<Lane> lanes) {
    return Collections.min(lanes, Comparator.comparingLong(Lane::steps));
  }

  /** Whether these distinct lanes are all that their read has. */
  public static boolean areAll(List<Lane> lanes) {
    return !lanes.isEmpty() && lanes.size() == lanes.get(0).layout.laneCount();
  }

  public Lane toward(Position next) {
    return toward(next, 1);
  }

  public Lane toward(Position next, int nextStride) {
    return new Lane(layout, index, position, next, 0, 0, steps, nextStride);
  }

  public Lane withEmitted(long rows, long hash) {
    return new Lane(layout, index, position, target, rows, hash, steps, stride);
  }

  /** The lane once its step is done, or as it is if it has none. */
  public Lane afterStep() {
    return target == null ? this : arrived();
  }

  public Lane arrived() {
    return new Lane(layout, index, requireNonNull(target), null, 0, 0, steps + stride, 1);
  }

  /**
   * Whether the lane has finished a read that ends at this snapshot. Null means an endless read.
   */
  public boolean hasEnded(@Nullable Long endSnapshotId) {
    return target == null
        && (layout.kind() == LaneLayout.Kind.SCAN || position.isAt(endSnapshotId));
  }

  /** The snapshots that the lane still needs. */
  public Stream<Long> snapshotIds() {
    return Stream.of(position.snapshotId(), target == null ? null : target.snapshotId())
        .filter(Objects::nonNull);
  }
}
