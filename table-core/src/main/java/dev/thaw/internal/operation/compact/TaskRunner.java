package dev.thaw.internal.operation.compact;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Decides where tasks run. */
public interface TaskRunner {
  /** Gives each task's result to {@code results}, on the calling thread and in any order. */
  <R extends Serializable> void run(List<? extends CompactionTask<R>> tasks, Consumer<R> results);

  default <R extends Serializable> List<R> runAll(List<? extends CompactionTask<R>> tasks) {
    List<R> results = new ArrayList<>();
    run(tasks, results::add);
    return results;
  }
}
