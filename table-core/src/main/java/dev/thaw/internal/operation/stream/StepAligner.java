package dev.thaw.internal.operation.stream;

import dev.thaw.error.NotFoundException;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps lanes on the same steps: a lane that has taken n steps is where every other lane was after
 * n. Watermarks and the bound on drift compare lanes by that count, and appends are dealt out step
 * by step. The planner alone does not give this, since expiry shortens it under the lanes that are
 * behind.
 */
final class StepAligner {
  private final StepPlanner planner;
  private final TableMetadata metadata;
  private final NavigableMap<Long, Position> waypoints = new TreeMap<>();
  // Many lanes wait at one place, and each look at the planner may walk a long history.
  private final Map<Stretch, List<Position>> ways = new HashMap<>();

  private record Stretch(Position from, int steps) {}

  private StepAligner(StepPlanner planner, TableMetadata metadata) {
    this.planner = planner;
    this.metadata = metadata;
  }

  /** Lanes that are behind will pass the positions of these lanes, and the stored waypoints. */
  static StepAligner of(
      StepPlanner planner,
      TableMetadata metadata,
      Collection<Lane> lanes,
      Map<Long, Position> stored) {
    StepAligner aligner = new StepAligner(planner, metadata);
    aligner.waypoints.putAll(stored);
    lanes.stream()
        .map(Lane::afterStep)
        .forEach(lane -> aligner.waypoints.put(lane.steps(), lane.position()));
    return aligner;
  }

  /** For lanes that cannot see each other: all reach the planner's end in this many steps. */
  static StepAligner endingAfter(StepPlanner planner, TableMetadata metadata, long steps) {
    StepAligner aligner = new StepAligner(planner, metadata);
    aligner.waypoints.put(steps, new Position(planner.endSnapshotId(), -1));
    return aligner;
  }

  /** A lane between two steps, set on its next; null if it has caught up. */
  @Nullable Lane nextStep(Lane lane) {
    Map.Entry<Long, Position> ahead = waypoints.higherEntry(lane.steps());
    if (ahead == null || lane.position().isAt(planner.endSnapshotId())) {
      List<Position> next = wayFrom(lane, 1);
      return next.isEmpty() ? null : lane.toward(next.get(0));
    }
    int behind = Math.toIntExact(ahead.getKey() - lane.steps());
    List<Position> way = wayFrom(lane, behind);
    if (way.size() == behind
        && Objects.equals(way.get(behind - 1).snapshotId(), ahead.getValue().snapshotId())) {
      return lane.toward(way.get(0));
    } else if (behind > 1 && rowsMayChangeLanes(lane.layout())) {
      throw new NotFoundException(
          "Snapshots after "
              + lane.position().snapshotId()
              + " have expired when only some of the readers had given their part of them, so it"
              + " cannot be known which rows are still due. To resync, empty what the job has"
              + " written and start it without its state. In an append-only stream, a 'consumer-id'"
              + " keeps this from happening.");
    }
    return lane.toward(ahead.getValue(), behind);
  }

  /**
   * A compaction deals appends out anew, and changes the hash of rows that had a dropped column.
   */
  private boolean rowsMayChangeLanes(LaneLayout layout) {
    return layout.kind() == LaneLayout.Kind.APPENDS
        || layout.hashIds().stream().anyMatch(id -> metadata.schema().findField(id).isEmpty());
  }

  private List<Position> wayFrom(Lane lane, int steps) {
    return ways.computeIfAbsent(
        new Stretch(lane.position(), steps),
        stretch -> planner.after(metadata, stretch.from(), stretch.steps()));
  }
}
