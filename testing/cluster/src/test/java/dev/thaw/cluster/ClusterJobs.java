package dev.thaw.cluster;

import dev.thaw.servers.Wait;
import dev.thaw.servers.flink.FlinkCluster;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Streaming jobs that must go on running, whatever happens to the cluster. */
final class ClusterJobs {
  // Ask rarely, so as not to slow a JobManager that is starting.
  private static final int LOOKS_PER_QUESTION = 10;

  private final FlinkCluster cluster;
  private int looks;
  private final Set<String> running = new LinkedHashSet<>();

  ClusterJobs(FlinkCluster cluster) {
    this.cluster = cluster;
  }

  String watch(String job) {
    running.add(job);
    return job;
  }

  /** Returns the savepoint. */
  String stop(String job) throws IOException {
    running.remove(job);
    String savepoint = cluster.rest().stop(job);
    Wait.until("the job has finished", () -> cluster.rest().state(job).equals("FINISHED"));
    return savepoint;
  }

  void stopAll() throws IOException {
    for (String job : List.copyOf(running)) {
      stop(job);
    }
  }

  void cancelAll() throws IOException {
    List<String> cancelled = List.copyOf(running);
    running.clear();
    for (String job : cancelled) {
      cluster.rest().cancel(job);
    }
    Wait.until(
        "the jobs are cancelled",
        () -> cancelled.stream().map(cluster.rest()::state).allMatch("CANCELED"::equals));
  }

  /** Waits, but fails at once if a job or a process has ended. */
  void await(String what, Wait.Condition condition) throws IOException {
    if (!reaches(condition)) {
      throw new AssertionError(
          "Gave up waiting until "
              + what
              + ". The jobs' last failures: "
              + running.stream()
                  .map(job -> cluster.rest().failures(job).stream().findFirst())
                  .toList());
    }
  }

  boolean reaches(Wait.Condition condition) throws IOException {
    return Wait.reaches(
        () -> {
          cluster.checkRunning();
          for (String job : looks++ % LOOKS_PER_QUESTION == 0 ? running : Set.<String>of()) {
            String state = cluster.rest().state(job);
            if (Set.of("FAILED", "FINISHED", "CANCELED").contains(state)) {
              throw new AssertionError("A job is " + state + ": " + cluster.rest().failures(job));
            }
          }
          return condition.holds();
        });
  }
}
