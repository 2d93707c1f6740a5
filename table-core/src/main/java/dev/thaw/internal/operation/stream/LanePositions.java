package dev.thaw.internal.operation.stream;

import dev.thaw.internal.operation.stream.StepScheduler.Assignment;
import dev.thaw.internal.snapshot.consumer.Lane;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Where each lane is and which reader has it, as last reported. */
final class LanePositions {
  private final Map<Integer, Assignment> byIndex = new TreeMap<>();
  private final Map<Integer, Lane> firstReported = new TreeMap<>();

  void put(Lane lane, int reader) {
    byIndex.put(lane.index(), new Assignment(lane, reader));
    firstReported.putIfAbsent(lane.index(), lane);
  }

  /** In a restored job, the lanes of its checkpoint. Some may move before others have reported. */
  List<Lane> firstReported() {
    return List.copyOf(firstReported.values());
  }

  void forget(int reader) {
    byIndex.values().removeIf(assignment -> assignment.reader() == reader);
  }

  /** The read has been divided anew, and its new lanes have yet to report. */
  void clear() {
    byIndex.clear();
  }

  /** Whether every lane has been reported. */
  boolean isComplete() {
    return Lane.areAll(lanes());
  }

  boolean isAtRest() {
    return isComplete() && waiting().size() == byIndex.size();
  }

  /** The lanes that are between two steps. */
  List<Assignment> waiting() {
    return byIndex.values().stream().filter(each -> each.lane().target() == null).toList();
  }

  List<Lane> lanes() {
    return byIndex.values().stream().map(Assignment::lane).toList();
  }
}
