package dev.thaw.cli.internal.sql;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.JobListener;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that procedures start, by the thread that waits for each. An interrupt alone does not
 * end that wait, since Flink's collecting iterator swallows it.
 */
public final class ProcedureJobs implements JobListener {
  private static final Map<Thread, JobClient> BY_CALLER = new ConcurrentHashMap<>();

  /** Cancels the job of the procedure that a thread is in, if there is one. */
  public static void cancel(Thread caller) {
    JobClient job = BY_CALLER.remove(caller);
    try {
      if (job != null) {
        CompletableFuture<Void> unused = job.cancel();
      }
    } catch (IllegalStateException e) {
      // The job has ended, and its cluster with it.
    }
  }

  @Override
  public void onJobSubmitted(@Nullable JobClient job, @Nullable Throwable failure) {
    if (job != null) {
      BY_CALLER.put(Thread.currentThread(), job);
    }
  }

  @Override
  public void onJobExecuted(@Nullable JobExecutionResult result, @Nullable Throwable failure) {}
}
