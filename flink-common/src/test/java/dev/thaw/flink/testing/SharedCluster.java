package dev.thaw.flink.testing;

import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * One Flink cluster on loopback for all tests in a JVM. Build environments from {@link
 * #configuration}; register this as an extension, and it cancels the jobs that a test leaves
 * running.
 */
public final class SharedCluster implements AfterEachCallback {
  private static final String LOOPBACK = "127.0.0.1";
  private static MiniCluster cluster;

  /** Sends jobs to the cluster, with no restarts and a parallelism of 2. */
  public static Configuration configuration() {
    return new Configuration()
        .set(DeploymentOptions.TARGET, "remote")
        .set(DeploymentOptions.ATTACHED, true)
        .set(RestOptions.ADDRESS, LOOPBACK)
        .set(RestOptions.PORT, cluster().getRestAddress().join().getPort())
        .set(CoreOptions.DEFAULT_PARALLELISM, 2)
        .set(RestartStrategyOptions.RESTART_STRATEGY, "none");
  }

  public static synchronized MiniCluster cluster() {
    if (cluster == null) {
      MiniCluster started = startCluster();
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(
                  () -> started.closeAsync().completeOnTimeout(null, 5, TimeUnit.SECONDS).join()));
      cluster = started;
    }
    return cluster;
  }

  /** A further cluster, for the caller to close. */
  public static MiniCluster startCluster() {
    Configuration settings =
        new Configuration()
            .set(RestOptions.ADDRESS, LOOPBACK)
            .set(RestOptions.BIND_ADDRESS, LOOPBACK)
            .set(RestOptions.BIND_PORT, "0")
            // The default is one folder in /tmp, which only the first user to create it can write.
            .set(WebOptions.UPLOAD_DIR, Path.of("target").toAbsolutePath().toString())
            .set(JobManagerOptions.ADDRESS, LOOPBACK)
            .set(JobManagerOptions.BIND_HOST, LOOPBACK)
            .set(TaskManagerOptions.HOST, LOOPBACK)
            .set(TaskManagerOptions.BIND_HOST, LOOPBACK)
            .set(TaskManagerOptions.MANAGED_MEMORY_SIZE, MemorySize.ofMebiBytes(4096))
            .set(TaskManagerOptions.NETWORK_MEMORY_MIN, MemorySize.ofMebiBytes(256))
            .set(TaskManagerOptions.NETWORK_MEMORY_MAX, MemorySize.ofMebiBytes(256));
    settings.setString("metrics.reporter.recorded.factory.class", RecordedMetrics.class.getName());
    MiniCluster started =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setCommonBindAddress(LOOPBACK)
                .setNumTaskManagers(1)
                .setNumSlotsPerTaskManager(16)
                .build());
    try {
      started.start();
    } catch (Exception e) {
      throw new IllegalStateException("The Flink cluster did not start", e);
    }
    return started;
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    for (var job : cluster().listJobs().get()) {
      if (!job.getJobState().isGloballyTerminalState()) {
        // It may end by itself in the meantime.
        cluster().cancelJob(job.getJobId()).exceptionally(ended -> null).get();
        cluster().requestJobResult(job.getJobId()).get();
      }
    }
    // Flink closes a job's sources after it has reported the result, and they may still be writing.
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().startsWith("SourceCoordinator-")) {
        thread.join(10_000);
      }
    }
  }
}
