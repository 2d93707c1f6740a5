package dev.thaw.flink.testing;

import java.time.Duration;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.jobmaster.JobResult;

/** Waits for a job to get somewhere. */
public final class Await {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final Duration LATE_ANSWER = Duration.ofSeconds(5);

  private Await() {}

  /** Fails at once if the job has failed. */
  public static void until(JobClient job, String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      if (SharedCluster.cluster().getJobStatus(job.getJobID()).join() == JobStatus.FAILED) {
        throw new AssertionError("The job failed before " + what, failureOf(job));
      } else if (System.nanoTime() > deadline) {
        throw new AssertionError("Gave up waiting until " + what);
      }
      LockSupport.parkNanos(10_000_000);
    }
  }

  /** Flink may never answer a request that the job's end overtakes, so that gives null. */
  static <T> T answer(JobClient job, CompletableFuture<T> request) {
    CompletableFuture<T> afterTheEnd =
        SharedCluster.cluster()
            .requestJobResult(job.getJobID())
            .thenCompose(
                ended ->
                    request.completeOnTimeout(null, LATE_ANSWER.toSeconds(), TimeUnit.SECONDS));
    return request
        .applyToEither(afterTheEnd, answer -> answer)
        .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)
        .join();
  }

  /** Waits for a job to finish well. */
  public static void success(JobClient job) {
    resultOf(job)
        .getSerializedThrowable()
        .ifPresent(
            failure -> {
              throw new AssertionError(
                  "The job failed", failure.deserializeError(Await.class.getClassLoader()));
            });
  }

  /** The messages of the failure that ends a job, and of its causes. */
  public static String failure(JobClient job) {
    StringJoiner messages = new StringJoiner("\n");
    for (Throwable cause = failureOf(job); cause != null; cause = cause.getCause()) {
      messages.add(String.valueOf(cause.getMessage()));
    }
    return messages.toString();
  }

  private static Throwable failureOf(JobClient job) {
    return resultOf(job)
        .getSerializedThrowable()
        .orElseThrow(() -> new AssertionError("The job did not fail"))
        .deserializeError(Await.class.getClassLoader());
  }

  private static JobResult resultOf(JobClient job) {
    return SharedCluster.cluster()
        .requestJobResult(job.getJobID())
        .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)
        .join();
  }
}
