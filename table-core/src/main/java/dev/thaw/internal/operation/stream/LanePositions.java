package dev.thaw.internal.operation.stream;

import dev.thaw.internal.snapshot.consumer.Lane;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Where each lane is and which reader has it, as far as the readers have said. */
public final class LanePositions {
  public record Entry(Lane lane, int subtask) {}

  private final int laneCount;
  private final Map<Integer, Entry> entries = new TreeMap<>();

  public LanePositions(int laneCount) {
    this.laneCount = laneCount;
  }

  public void put(Lane lane, int subtask) {
    entries.put(lane.index(), new Entry(lane, subtask));
  }

  /** A failed reader's lanes go back to the last checkpoint, and it will report them from there. */
  public void forget(int subtask) {
    entries.values().removeIf(entry -> entry.subtask() == subtask);
  }

  public boolean isComplete() {
    return entries.size() == laneCount;
  }

  public boolean isAtRest() {
    return waiting().size() == laneCount;
  }

  public List<Entry> waiting() {
    return entries.values().stream().filter(entry -> entry.lane().target() == null).toList();
  }

  public List<Lane> lanes() {
    return entries.values().stream().map(Entry::lane).toList();
  }

  public Optional<Lane> slowest() {
    return entries.values().stream().map(Entry::lane).min(Comparator.comparingLong(Lane::steps));
  }
}
