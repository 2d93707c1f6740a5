package dev.thaw.flink.sql.internal.planner;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.JobListener;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * Undoes what was prepared for a job that never starts. Flink aborts a staged table only from the
 * JobManager, so not if the statement fails or is interrupted on its way there.
 */
public final class Submissions {
  private final List<Awaited> awaited = new CopyOnWriteArrayList<>();

  /** Runs {@code undo} unless the job that this thread is building gets submitted. */
  public void await(StreamExecutionEnvironment wrapper, Runnable undo) {
    StreamExecutionEnvironment env =
        Planner.unwrap(wrapper)
            .orElseThrow(
                () ->
                    Planner.unknown(
                        "whether the job gets submitted",
                        "it hides the job's environment in " + wrapper.getClass().getName()));
    Awaited job = new Awaited(undo);
    awaited.add(job);
    // A listener cannot remove itself while Flink is calling the listeners.
    env.getJobListeners().removeIf(old -> old instanceof Awaited earlier && earlier.isDone());
    // registerJobListener would also name the class in the configuration, for every later CALL to
    // load.
    env.getJobListeners().add(job);
  }

  /**
   * Undoes the jobs that this thread built and never submitted. Call it only from a method that
   * Flink does not call between those two steps.
   */
  public void undoAbandoned() {
    awaited.stream()
        .filter(job -> job.builder.equals(Thread.currentThread()))
        .forEach(job -> job.finish(false));
  }

  /** Undoes every job that is not submitted yet, when the session ends. */
  public void undoAll() {
    awaited.forEach(job -> job.finish(false));
  }

  private final class Awaited implements JobListener {
    private final Thread builder = Thread.currentThread();
    private final Runnable undo;

    Awaited(Runnable undo) {
      this.undo = undo;
    }

    boolean isDone() {
      return !awaited.contains(this);
    }

    void finish(boolean submitted) {
      if (awaited.remove(this) && !submitted) {
        undo.run();
      }
    }

    @Override
    public void onJobSubmitted(@Nullable JobClient job, @Nullable Throwable failure) {
      finish(job != null);
    }

    @Override
    public void onJobExecuted(@Nullable JobExecutionResult result, @Nullable Throwable failure) {
      // The JobManager has told the staged table by now.
    }
  }
}
