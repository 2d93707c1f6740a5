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
 * @param inherited null unless the lane is still finishing the work of earlier, fewer lanes
 */
public record Lane(
    LaneLayout layout,
    int index,
    Position position,
    @Nullable Position target,
    long emitted,
    long queryHash,
    long steps,
    int stride,
    @Nullable Inheritance inherited)
    implements Serializable {

  /** A lane between two steps. */
  public static Lane at(LaneLayout layout, int index, Position position, long steps) {
    return new Lane(layout, index, position, null, 0, 0, steps, 1, null);
  }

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
    return inherited == null
        ? new Lane(layout, index, position, next, 0, 0, steps, nextStride, null)
        : inherited.toward(next, nextStride).toLane(layout, index);
  }

  Lane withEmitted(long rows, long hash) {
    return new Lane(layout, index, position, target, rows, hash, steps, stride, inherited);
  }

  /**
   * The lane once it has emitted more rows. A step that was begun keeps the hash that it has, since
   * it is finished with that query.
   */
  public Lane advancedTo(long rows, long hash) {
    Lane step = reading();
    return withEmitted(rows, step.emitted > 0 ? step.queryHash : hash);
  }

  /** The lane once its step is done, or as it is if it has none. */
  public Lane afterStep() {
    return target == null ? this : arrived();
  }

  /** The lane whose step is being read: this one, or the origin of one of its parts. */
  public Lane reading() {
    if (inherited == null) {
      return this;
    }
    Inheritance.Part part = inherited.reading();
    return part.origin()
        .withEmitted(part.counted() + emitted, emitted > 0 ? queryHash : part.origin().queryHash);
  }

  /** Replaces {@link #reading}, which has arrived, or has another step and no row of it yet. */
  public Lane withReading(Lane moved) {
    return inherited == null ? moved : inherited.movedTo(moved).toLane(layout, index);
  }

  /** The progress of each range of the lane's slices. Without an inheritance, there is one. */
  public List<Inheritance.Part> parts() {
    return inherited == null
        ? List.of(
            new Inheritance.Part(
                this, layout.firstSlice(index), layout.lastSlice(index), List.of()))
        : inherited.partsAfter(emitted, queryHash);
  }

  /** The lanes whose steps this one takes: itself, or the origins of its parts. */
  public Stream<Lane> origins() {
    return inherited == null
        ? Stream.of(this)
        : inherited.parts().stream().map(Inheritance.Part::origin);
  }

  /** The count of steps of its furthest part. */
  public long furthestSteps() {
    return origins().mapToLong(Lane::steps).max().orElseThrow();
  }

  /** Whether some rows of an unfinished step have been emitted. */
  public boolean isInsideStep() {
    return parts().stream().anyMatch(part -> part.counted() > 0);
  }

  /** A lane with an inheritance still has a target afterwards if another of its parts has one. */
  public Lane arrived() {
    return inherited == null
        ? at(layout, index, requireNonNull(target), steps + stride)
        : withReading(reading().arrived());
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
    return origins()
        .flatMap(lane -> Stream.concat(Stream.of(lane.position), Stream.ofNullable(lane.target)))
        .map(Position::snapshotId)
        .filter(Objects::nonNull);
  }
}
