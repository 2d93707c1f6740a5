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
 * Makes all lanes take the same steps: after n steps, every lane is at the same position.
 * Watermarks and a consumer's limit on how far one lane may run ahead compare lanes by that count,
 * and appends are divided among lanes per step. {@link StepPlanner} alone cannot ensure this, since
 * expiry can remove snapshots that only some lanes have read.
 */
final class StepAligner {
  private final StepPlanner planner;
  private final TableMetadata metadata;
  private final NavigableMap<Long, Position> waypoints = new TreeMap<>();
  // Cached, since many lanes wait at one position and planning may walk a long history.
  private final Map<Lookup, List<Position>> planned = new HashMap<>();

  private record Lookup(Position from, int steps) {}

  /** Lanes that are behind will pass the positions of these lanes, and the given waypoints. */
  StepAligner(
      StepPlanner planner,
      TableMetadata metadata,
      Collection<Lane> lanes,
      Map<Long, Position> given) {
    this.planner = planner;
    this.metadata = metadata;
    waypoints.putAll(given);
    lanes.stream()
        .flatMap(Lane::origins)
        .map(Lane::afterStep)
        .forEach(lane -> waypoints.put(lane.steps(), lane.position()));
  }

  /** Gives a waiting lane its next step. Returns null if it has caught up. */
  @Nullable Lane nextStep(Lane lane) {
    Map.Entry<Long, Position> ahead = waypoints.higherEntry(lane.steps());
    if (ahead == null || lane.position().isAt(planner.endSnapshotId())) {
      List<Position> next = positionsAfter(lane, 1);
      return next.isEmpty() ? null : lane.toward(next.get(0));
    }
    int behind = Math.toIntExact(ahead.getKey() - lane.steps());
    List<Position> path = positionsAfter(lane, behind);
    if (path.size() == behind
        && Objects.equals(path.get(behind - 1).snapshotId(), ahead.getValue().snapshotId())) {
      return lane.toward(path.get(0));
    } else if (behind > 1 && rowsMayChangeLanes(lane.layout())) {
      throw new NotFoundException(
          "Snapshots after "
              + lane.position().snapshotId()
              + " expired after only some readers had read them, so it"
              + " cannot be known which rows are still due. To resync, empty what the job has"
              + " written and start it without its state. In an append-only stream, a 'consumer-id'"
              + " keeps this from happening.");
    }
    return lane.toward(ahead.getValue(), behind);
  }

  /**
   * Compaction can move an appended row to another lane, and changes the hash of a row whose hashed
   * column was dropped.
   */
  private boolean rowsMayChangeLanes(LaneLayout layout) {
    return layout.kind() == LaneLayout.Kind.APPENDS
        || layout.hashIds().stream().anyMatch(id -> metadata.schema().findField(id).isEmpty());
  }

  private List<Position> positionsAfter(Lane lane, int steps) {
    return planned.computeIfAbsent(
        new Lookup(lane.position(), steps),
        lookup -> planner.after(metadata, lookup.from(), lookup.steps()));
  }
}
