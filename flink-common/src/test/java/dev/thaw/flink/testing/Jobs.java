package dev.thaw.flink.testing;

import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Starts and steers jobs on the shared cluster. */
public final class Jobs {
  private Jobs() {}

  /** Checkpoints are on, but happen only when a test asks. */
  public static Configuration withManualCheckpoints(Path folder) {
    return withCheckpointsEvery(Duration.ofDays(10_000), folder);
  }

  public static Configuration withCheckpointsEvery(Duration interval, Path folder) {
    return SharedCluster.configuration()
        .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, interval)
        .set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, folder.toUri().toString())
        .set(
            CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
            ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION)
        .set(ExecutionOptions.BUFFER_TIMEOUT, Duration.ofMillis(5));
  }

  public static Configuration restarting(Configuration configuration) {
    return configuration
        .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
        .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, 100)
        .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_DELAY, Duration.ofMillis(10));
  }

  public static Configuration restoring(String path, Configuration configuration) {
    return configuration.set(StateRecoveryOptions.SAVEPOINT_PATH, path);
  }

  public static JobClient start(
      Configuration configuration, Consumer<StreamExecutionEnvironment> topology) {
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(configuration);
    topology.accept(env);
    try {
      return env.executeAsync();
    } catch (Exception e) {
      throw new AssertionError("The job did not start", e);
    }
  }

  /** Returns the checkpoint's path. */
  public static String checkpoint(JobClient job) {
    return once(job, cluster -> cluster.triggerCheckpoint(job.getJobID()));
  }

  /** The path of the last completed checkpoint, also of a job that has ended. */
  public static String lastCheckpoint(JobClient job) {
    return SharedCluster.cluster()
        .getArchivedExecutionGraph(job.getJobID())
        .join()
        .getCheckpointStatsSnapshot()
        .getHistory()
        .getLatestCompletedCheckpoint()
        .getExternalPath();
  }

  public static String savepoint(JobClient job, Path folder) {
    return once(
        job,
        cluster ->
            cluster.triggerSavepoint(
                job.getJobID(), folder.toUri().toString(), false, SavepointFormatType.CANONICAL));
  }

  public static String stop(JobClient job, Path folder) {
    String path =
        once(
            job,
            cluster ->
                cluster.stopWithSavepoint(
                    job.getJobID(),
                    folder.toUri().toString(),
                    false,
                    SavepointFormatType.CANONICAL));
    Await.success(job);
    return path;
  }

  public static void cancel(JobClient job) {
    SharedCluster.cluster().cancelJob(job.getJobID()).join();
    SharedCluster.cluster().requestJobResult(job.getJobID()).join();
  }

  /** Flink declines while tasks are still starting, so this asks until it has worked. */
  private static String once(
      JobClient job, Function<MiniCluster, CompletableFuture<String>> request) {
    AtomicReference<String> path = new AtomicReference<>();
    Await.until(
        job,
        "a snapshot of its state is taken",
        () -> {
          path.set(
              Await.answer(
                  job, request.apply(SharedCluster.cluster()).exceptionally(declined -> null)));
          return path.get() != null;
        });
    return path.get();
  }
}
