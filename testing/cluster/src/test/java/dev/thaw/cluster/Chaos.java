package dev.thaw.cluster;

import dev.thaw.servers.Relay;
import dev.thaw.servers.Wait;
import dev.thaw.servers.flink.FlinkCluster;
import dev.thaw.servers.flink.FlinkCluster.Node;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Injects faults into a running pipeline. The seed decides the faults and their order, not their
 * timing.
 */
final class Chaos {
  enum Fault {
    KILL_TASK_MANAGER,
    KILL_JOB_MANAGER,
    /**
     * The commit reaches the catalog when its sender is dead, at once or up to 20 seconds later.
     */
    KILL_TASK_MANAGERS_IN_COMMIT,
    KILL_JOB_MANAGER_IN_COMMIT,

    KILL_ALL,
    LOSE_COMMIT_REPLY,
    CUT_CATALOG_OFF,
    RESCALE
  }

  private static final String SINKS_COMMIT = "thaw\\.sink\\.";
  private static final List<Node> TASK_MANAGERS = List.of(Node.TASK_MANAGER_A, Node.TASK_MANAGER_B);

  private final FlinkCluster cluster;
  private final Pipeline pipeline;
  private final Relay catalog;
  private final Random random;
  private final Map<Fault, Integer> faults = new EnumMap<>(Fault.class);
  private final int extraKills;
  private int killsInRecovery;
  private int jobManagerKills;
  private int taskManagerKills;

  /** After each kill, up to {@code extraKills} more hit the jobs as they restore. */
  Chaos(FlinkCluster cluster, Pipeline pipeline, Relay catalog, Random random, int extraKills) {
    this.extraKills = extraKills;
    this.cluster = cluster;
    this.pipeline = pipeline;
    this.catalog = catalog;
    this.random = random;
  }

  /** Returns when the pipeline has recovered. */
  void inject(Fault fault) throws IOException {
    Wait.pause(upTo(1));
    switch (fault) {
      case KILL_TASK_MANAGER -> kill(oneOf(TASK_MANAGERS));
      case KILL_JOB_MANAGER -> kill(List.of(Node.JOB_MANAGER));
      case KILL_TASK_MANAGERS_IN_COMMIT -> killInCommit(TASK_MANAGERS);
      case KILL_JOB_MANAGER_IN_COMMIT -> killInCommit(List.of(Node.JOB_MANAGER));
      case KILL_ALL -> kill(List.of(Node.values()));
      case LOSE_COMMIT_REPLY -> {
        catalog.failNext(SINKS_COMMIT, Relay.Fault.LOSE_REPLY);
        pipeline.jobs().await("a sink commits", catalog::hasStruck);
      }
      case CUT_CATALOG_OFF -> {
        catalog.cutOff(true);
        Wait.pause(upTo(8).plusSeconds(2));
        catalog.cutOff(false);
      }
      case RESCALE -> pipeline.rescale(() -> {});
    }
    faults.merge(fault, 1, Integer::sum);
    pipeline.awaitProgress();
  }

  private void killInCommit(List<Node> victims) throws IOException {
    Duration delay = random.nextBoolean() ? Duration.ZERO : upTo(20);
    CompletableFuture<Void> killed = new CompletableFuture<>();
    CompletableFuture<Void> released = new CompletableFuture<>();
    catalog.beforeNext(
        SINKS_COMMIT,
        () -> {
          killed.join();
          released.completeOnTimeout(null, delay.toMillis(), TimeUnit.MILLISECONDS).join();
        });
    pipeline.jobs().await("a sink commits", catalog::hasStruck);
    replace(victims);
    killed.complete(null);
    disturbRecovery();
  }

  private void kill(List<Node> victims) throws IOException {
    replace(victims);
    disturbRecovery();
  }

  private void disturbRecovery() throws IOException {
    awaitCluster();
    for (int left = random.nextInt(extraKills + 1); left > 0; left--) {
      Wait.pause(upTo(4));
      replace(oneOf(List.of(Node.values())));
      killsInRecovery++;
      awaitCluster();
    }
  }

  private void replace(List<Node> victims) throws IOException {
    cluster.replace(victims);
    jobManagerKills += Collections.frequency(victims, Node.JOB_MANAGER);
    taskManagerKills += (int) victims.stream().filter(TASK_MANAGERS::contains).count();
  }

  private void awaitCluster() throws IOException {
    pipeline.jobs().await("the cluster is up again", cluster::isUp);
  }

  private List<Node> oneOf(List<Node> nodes) {
    return List.of(nodes.get(random.nextInt(nodes.size())));
  }

  private Duration upTo(int seconds) {
    return Duration.ofMillis(random.nextInt(seconds * 1000));
  }

  int kills() {
    return jobManagerKills + taskManagerKills;
  }

  @Override
  public String toString() {
    return "%d TaskManagers and %d JobManagers killed, %d of them during a recovery, in %s"
        .formatted(taskManagerKills, jobManagerKills, killsInRecovery, faults);
  }
}
