package dev.thaw.servers.flink;

import dev.thaw.servers.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A temporary session cluster on loopback: one JobManager and two TaskManager processes. */
public final class FlinkCluster implements AutoCloseable {
  /** The processes of a cluster. */
  public enum Node {
    JOB_MANAGER("entrypoint.StandaloneSessionClusterEntrypoint"),
    TASK_MANAGER_A("taskexecutor.TaskManagerRunner"),
    TASK_MANAGER_B("taskexecutor.TaskManagerRunner");

    private final String mainClass;

    Node(String mainClass) {
      this.mainClass = "org.apache.flink.runtime." + mainClass;
    }
  }

  private final FlinkDistribution flink;
  private final Path folder;
  private final FlinkRest rest;
  private final Map<Node, Jvm> nodes = new EnumMap<>(Node.class);
  private final List<Jvm> started = new ArrayList<>();
  private final Thread onExit = new Thread(this::killAll);

  private FlinkCluster(FlinkDistribution flink, Path folder) throws IOException {
    this.flink = flink;
    this.folder = Files.createDirectories(folder);
    this.rest = new FlinkRest(Loopback.freePort());
    Runtime.getRuntime().addShutdownHook(onExit);
  }

  /**
   * Starts the processes, without waiting for them.
   *
   * @param folder for configuration, logs and checkpoints
   * @param highlyAvailable adds ZooKeeper, so that a new JobManager takes the jobs over
   */
  public static FlinkCluster start(FlinkDistribution flink, Path folder, boolean highlyAvailable)
      throws IOException {
    FlinkCluster cluster = new FlinkCluster(flink, folder);
    try {
      cluster.boot(highlyAvailable);
      return cluster;
    } catch (IOException e) {
      cluster.close();
      throw e;
    }
  }

  private void boot(boolean highlyAvailable) throws IOException {
    Map<String, Object> settings = new TreeMap<>();
    settings.put("rest.port", rest.port());
    settings.put("jobmanager.rpc.port", Loopback.freePort());
    settings.put("execution.checkpointing.dir", folder.resolve("checkpoints").toUri());
    settings.put("execution.checkpointing.savepoint-dir", folder.resolve("savepoints").toUri());
    int zooKeeper = Loopback.freePort();
    if (highlyAvailable) {
      settings.put("high-availability.type", "zookeeper");
      settings.put("high-availability.storageDir", folder.resolve("recovery").toUri());
      settings.put("high-availability.zookeeper.quorum", Loopback.HOST + ":" + zooKeeper);
      settings.put("high-availability.zookeeper.client.session-timeout", "8 s");
      settings.put("high-availability.zookeeper.client.tolerate-suspended-connections", true);
    }
    FlinkSettings.write(folder, settings);
    if (highlyAvailable) {
      launch(
          "zookeeper",
          flink.lib(),
          "org.apache.flink.shaded.zookeeper3.org.apache.zookeeper.server.ZooKeeperServerMain",
          FlinkSettings.writeZooKeeper(folder, zooKeeper).toString());
    }
    for (Node node : Node.values()) {
      launch(node);
    }
  }

  public FlinkRest rest() {
    return rest;
  }

  public synchronized Jvm process(Node node) {
    return Objects.requireNonNull(nodes.get(node));
  }

  /** Starts Flink's SQL client, which ends with the cluster. */
  public SqlClient sqlClient() throws IOException {
    return new SqlClient(
        launch(
            "sql-client",
            Stream.concat(flink.lib().stream(), flink.sqlClient().stream()).toList(),
            "org.apache.flink.table.client.SqlClient",
            "embedded"));
  }

  /** Whether the JobManager answers, and knows both of the current TaskManagers. */
  public boolean isUp() throws IOException {
    checkRunning();
    return rest.taskManagers()
        .equals(Set.of(process(Node.TASK_MANAGER_A).name(), process(Node.TASK_MANAGER_B).name()));
  }

  public synchronized void checkRunning() throws IOException {
    for (Jvm process : nodes.values()) {
      process.checkRunning();
    }
  }

  /** Kills the processes with SIGKILL, and starts new ones. */
  public synchronized void replace(List<Node> victims) throws IOException {
    for (Node node : victims) {
      process(node).kill();
    }
    for (Node node : victims) {
      launch(node);
    }
  }

  /** Archives the classes that are loaded by now, so that replacements start faster. */
  public void shareClasses() throws IOException {
    for (Node node : Node.values()) {
      if (!Files.exists(archive(node))) {
        process(node).diagnose("VM.cds", "dynamic_dump", archive(node).toString());
      }
    }
  }

  private Path archive(Node node) {
    return folder.resolve(node.mainClass + ".jsa");
  }

  private synchronized void launch(Node node) throws IOException {
    String role = node == Node.JOB_MANAGER ? "jobmanager" : "taskmanager";
    nodes.put(
        node,
        launch(
            role,
            flink.lib(),
            Files.exists(archive(node))
                ? "-XX:SharedArchiveFile=" + archive(node)
                : "-XX:+RecordDynamicDumpInfo",
            node.mainClass,
            "--configDir",
            folder.toString(),
            "-Dtaskmanager.resource-id=" + nextName(role)));
  }

  private synchronized Jvm launch(String role, List<Path> classPath, String... arguments)
      throws IOException {
    List<String> line = new ArrayList<>();
    line.add("-Dlog4j2.configurationFile=" + FlinkSettings.logging(folder).toUri());
    line.add("-Dlog.file=" + folder.resolve(nextName(role) + ".log"));
    line.addAll(List.of(arguments));
    Jvm process = new Jvm(nextName(role), folder, classPath, line);
    started.add(process);
    return process;
  }

  private String nextName(String role) {
    return role + "-" + started.size();
  }

  private synchronized void killAll() {
    try {
      for (Jvm process : started) {
        process.kill();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(onExit);
    killAll();
  }
}
