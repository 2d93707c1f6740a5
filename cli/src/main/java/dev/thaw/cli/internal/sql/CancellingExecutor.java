package dev.thaw.cli.internal.sql;

import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.dag.Pipeline;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.JobStatusHook;
import org.apache.flink.table.delegation.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Cancels a job whose statement is interrupted during submission. Flink itself would only stop
 * waiting, and the job would run and commit unnoticed.
 */
record CancellingExecutor(Executor flink) implements Executor {
  @Override
  public JobClient executeAsync(Pipeline pipeline) throws Exception {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    FutureTask<JobClient> submission = new FutureTask<>(() -> flink.executeAsync(pipeline));
    new Thread(submission, "thaw-submit").start();
    boolean interrupted = false;
    while (true) {
      try {
        JobClient job = submission.get();
        if (!interrupted) {
          return job;
        }
        Execution.cancel(job, job.getJobExecutionResult());
        break;
      } catch (InterruptedException e) {
        interrupted = true;
      } catch (ExecutionException e) {
        throw e.getCause() instanceof Exception cause ? cause : e;
      }
    }
    throw new InterruptedException();
  }

  @Override
  public JobExecutionResult execute(Pipeline pipeline) throws Exception {
    return flink.execute(pipeline);
  }

  @Override
  public ReadableConfig getConfiguration() {
    return flink.getConfiguration();
  }

  @Override
  public Pipeline createPipeline(
      List<Transformation<?>> steps, ReadableConfig config, @Nullable String name) {
    return flink.createPipeline(steps, config, name);
  }

  @Override
  public Pipeline createPipeline(
      List<Transformation<?>> steps,
      ReadableConfig config,
      @Nullable String name,
      List<JobStatusHook> hooks) {
    return flink.createPipeline(steps, config, name, hooks);
  }

  @Override
  public boolean isCheckpointingEnabled() {
    return flink.isCheckpointingEnabled();
  }
}
