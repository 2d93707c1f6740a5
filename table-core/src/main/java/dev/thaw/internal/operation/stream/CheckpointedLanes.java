package dev.thaw.internal.operation.stream;

import dev.thaw.internal.snapshot.consumer.Inheritance;
import dev.thaw.internal.snapshot.consumer.Lane;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The lanes of a job's recent checkpoints. A checkpoint is reported by the readers, then completed,
 * and then confirmed: the sinks have committed its rows.
 */
final class CheckpointedLanes {
  /** {@code lastStartedId} is the newest checkpoint that had started when this one completed. */
  private record Completed(List<Lane> lanes, long lastStartedId) {}

  private final boolean waitsForSinks;
  private final NavigableMap<Long, Map<Integer, Lane>> reported = new TreeMap<>();
  private final NavigableMap<Long, Completed> completed = new TreeMap<>();
  private long lastStartedId;
  private long lastCompletedId = -1;
  private long confirmedId;
  private List<Lane> confirmed = List.of();

  /** {@code waitsForSinks}: whether a sink commits a checkpoint only after it has completed. */
  CheckpointedLanes(boolean waitsForSinks) {
    this.waitsForSinks = waitsForSinks;
  }

  void start(long checkpointId) {
    lastStartedId = Math.max(lastStartedId, checkpointId);
  }

  void report(long checkpointId, List<Lane> lanes) {
    start(checkpointId);
    Map<Integer, Lane> known = reported.computeIfAbsent(checkpointId, id -> new TreeMap<>());
    lanes.forEach(lane -> known.put(lane.index(), lane));
  }

  void abort(long checkpointId) {
    reported.remove(checkpointId);
  }

  /** Returns whether the newest completed lanes or the confirmed ones have changed. */
  boolean complete(long checkpointId) {
    List<Lane> lanes = List.copyOf(reported.getOrDefault(checkpointId, Map.of()).values());
    if (!Lane.areAll(lanes) || checkpointId <= lastCompletedId) {
      return false;
    }
    List<Lane> confirmedBefore = confirmed;
    boolean moved = !hasCompleted() || !lanes.equals(newest());
    lastCompletedId = checkpointId;
    reported.headMap(checkpointId, true).clear();
    completed.put(checkpointId, new Completed(lanes, lastStartedId));
    // A sink is told of a completion before the barrier of any checkpoint that starts later. So
    // once such a checkpoint has completed too, the sink has made its commit.
    while (!completed.isEmpty()
        && (!waitsForSinks || completed.firstEntry().getValue().lastStartedId() < checkpointId)) {
      Map.Entry<Long, Completed> oldest = completed.pollFirstEntry();
      confirm(oldest.getKey(), oldest.getValue().lanes());
    }
    return moved || !confirmed.equals(confirmedBefore);
  }

  void confirm(long checkpointId, List<Lane> lanes) {
    confirmedId = checkpointId;
    confirmed = lanes;
  }

  /** Whether these lanes are at or past the confirmed ones in every slice. */
  boolean isConfirmedReachedBy(List<Lane> lanes) {
    Comparator<Inheritance.Part> progress =
        Comparator.<Inheritance.Part>comparingLong(part -> part.origin().steps())
            .thenComparingLong(Inheritance.Part::counted);
    List<Inheritance.Part> reached = lanes.stream().flatMap(lane -> lane.parts().stream()).toList();
    return !confirmed.isEmpty()
        && confirmed.stream()
            .flatMap(lane -> lane.parts().stream())
            .allMatch(
                part ->
                    reached.stream()
                        .filter(other -> other.overlaps(part.firstSlice(), part.lastSlice()))
                        .allMatch(other -> progress.compare(other, part) >= 0));
  }

  boolean hasCompleted() {
    return lastCompletedId >= 0;
  }

  long confirmedId() {
    return confirmedId;
  }

  List<Lane> confirmed() {
    return confirmed;
  }

  /** The lanes of the last completed checkpoint, or else the confirmed ones. */
  List<Lane> newest() {
    return completed.isEmpty() ? confirmed : completed.lastEntry().getValue().lanes();
  }

  /** The checkpoints that are completed but not confirmed. */
  NavigableMap<Long, List<Lane>> unconfirmed() {
    NavigableMap<Long, List<Lane>> lanes = new TreeMap<>();
    completed.forEach((id, checkpoint) -> lanes.put(id, checkpoint.lanes()));
    return lanes;
  }

  /** Every lane that a later job may start from. */
  Stream<Lane> all() {
    List<Lane> all = new ArrayList<>(confirmed);
    completed.values().forEach(checkpoint -> all.addAll(checkpoint.lanes()));
    reported.values().forEach(lanes -> all.addAll(lanes.values()));
    return all.stream();
  }
}
