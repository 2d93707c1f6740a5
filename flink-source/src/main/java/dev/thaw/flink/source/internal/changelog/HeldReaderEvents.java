package dev.thaw.flink.source.internal.changelog;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Holds back the events to a reader while a checkpoint has passed the enumerator but not yet that
 * reader. Flink would hold them too. But if the reader failed meanwhile, Flink would still wait to
 * deliver them, and the next checkpoint would time out.
 */
final class HeldReaderEvents {
  /** The checkpoint that each reader has yet to reach. */
  private final Map<Integer, Long> awaited = new HashMap<>();

  private final Map<Integer, List<Runnable>> kept = new HashMap<>();
  private final Supplier<Set<Integer>> readers;

  /** {@code readers} gives the subtasks that are alive. */
  HeldReaderEvents(Supplier<Set<Integer>> readers) {
    this.readers = readers;
  }

  void post(int subtask, Runnable send) {
    if (awaited.containsKey(subtask)) {
      kept.computeIfAbsent(subtask, none -> new ArrayList<>()).add(send);
    } else {
      send.run();
    }
  }

  void checkpointStarted(long checkpointId) {
    readers.get().forEach(subtask -> awaited.put(subtask, checkpointId));
  }

  void checkpointEnded(long checkpointId) {
    List.copyOf(awaited.keySet()).forEach(subtask -> reached(subtask, checkpointId));
  }

  void reached(int subtask, long checkpointId) {
    if (awaited.remove(subtask, checkpointId)) {
      List<Runnable> due = kept.remove(subtask);
      if (due != null && readers.get().contains(subtask)) {
        due.forEach(Runnable::run);
      }
    }
  }

  /** A failed reader reports its lanes again when it restarts, so its events are dropped. */
  void forget(int subtask) {
    awaited.remove(subtask);
    kept.remove(subtask);
  }
}
