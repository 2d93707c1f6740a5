package dev.thaw.internal.data.spill;

import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Merges sorted runs. It returns equal keys oldest first, or only the newest of them. */
public final class MergedRuns extends Records {
  private record Run(Records records, int age) {}

  private final PriorityQueue<Run> queue;
  private final boolean lastOfEachKey;
  private @Nullable Run current;

  /** The runs are given oldest first. With {@code lastOfEachKey}, none holds a key twice. */
  public MergedRuns(List<? extends Records> runs, boolean lastOfEachKey) {
    this.lastOfEachKey = lastOfEachKey;
    queue =
        new PriorityQueue<>(
            (left, right) -> {
              int order = left.records.compareKeys(right.records);
              return order != 0 ? order : Integer.compare(left.age, right.age);
            });
    for (int i = 0; i < runs.size(); i++) {
      advance(new Run(runs.get(i), i));
    }
  }

  @Override
  public boolean next() {
    if (current != null) {
      advance(current);
    }
    Run run = queue.poll();
    while (lastOfEachKey
        && run != null
        && !queue.isEmpty()
        && queue.element().records.compareKeys(run.records) == 0) {
      Run superseded = run;
      run = queue.poll();
      advance(superseded);
    }
    current = run;
    if (run == null) {
      return false;
    }
    pointAt(run.records);
    return true;
  }

  private void advance(Run run) {
    if (run.records.next()) {
      queue.add(run);
    }
  }
}
