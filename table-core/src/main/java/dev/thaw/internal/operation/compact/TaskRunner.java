package dev.thaw.internal.operation.compact;

import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Runs the tasks of a compaction plan: on the calling thread, or as a Flink job. */
public interface TaskRunner {
  /** A part of a plan. Any process that can open the table can run it, and it commits nothing. */
  interface Task<R extends Serializable> extends Serializable {
    R run(LocalTaskRunner worker);
  }

  /** Runs tasks on the calling thread. */
  static TaskRunner local(TableHandle table, Workspace workspace) {
    return new LocalTaskRunner(table, workspace);
  }

  /** Gives each task's result to {@code results}, on the calling thread and in any order. */
  <R extends Serializable> void run(
      List<? extends Task<R>> tasks, long maxParallelism, Consumer<R> results);

  default <R extends Serializable> List<R> runAll(List<? extends Task<R>> tasks) {
    List<R> results = new ArrayList<>();
    run(tasks, Integer.MAX_VALUE, results::add);
    return results;
  }
}
