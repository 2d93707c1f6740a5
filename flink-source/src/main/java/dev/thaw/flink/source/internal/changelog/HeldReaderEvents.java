package dev.thaw.flink.source.internal.changelog;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Holds back the events to a reader from the start of a checkpoint until the reader says that it
 * reads on. An enumerator cannot tell a checkpoint from the savepoint that stops the job, and an
 * event to a reader that has stopped fails the job.
 *
 * <p>Flink's own hold ends at the reader's snapshot. It also keeps the events of a reader that
 * failed, so that the next checkpoint times out.
 */
final class HeldReaderEvents {
  /** The checkpoint that each reader has yet to pass. */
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

  /** The readers may never hear of it. If it was to stop them, Flink restarts the job. */
  void checkpointAborted(long checkpointId) {
    List.copyOf(awaited.keySet()).forEach(subtask -> passed(subtask, checkpointId));
  }

  void passed(int subtask, long checkpointId) {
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
