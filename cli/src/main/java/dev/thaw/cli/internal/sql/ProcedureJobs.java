package dev.thaw.cli.internal.sql;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.JobListener;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the job that each thread's procedure waits for, so that it can be cancelled. An interrupt
 * does not end that wait, because Flink's result iterator swallows it.
 */
public final class ProcedureJobs implements JobListener {
  private static final Map<Thread, JobClient> BY_CALLER = new ConcurrentHashMap<>();

  /** Cancels the job of the procedure that a thread is running, if there is one. */
  public static void cancel(Thread caller) {
    JobClient job = BY_CALLER.remove(caller);
    try {
      if (job != null) {
        CompletableFuture<Void> unused = job.cancel();
      }
    } catch (IllegalStateException e) {
      // The job and its cluster have already ended.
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
