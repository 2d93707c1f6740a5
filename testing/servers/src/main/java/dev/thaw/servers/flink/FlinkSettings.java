package dev.thaw.servers.flink;

import dev.thaw.servers.Loopback;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;

/** The configuration of a small cluster on loopback that notices a dead process at once. */
final class FlinkSettings {
  private static final String FLINK =
      """
      jobmanager.rpc.address: 127.0.0.1
      jobmanager.bind-host: 127.0.0.1
      taskmanager.host: 127.0.0.1
      taskmanager.bind-host: 127.0.0.1
      rest.address: 127.0.0.1
      rest.bind-address: 127.0.0.1
      sql-gateway.endpoint.rest.bind-address: 127.0.0.1
      security.delegation.tokens.enabled: false
      zookeeper.sasl.disable: true
      sql-client.execution.result-mode: tableau
      sql-client.verbose: true
      web.submit.enable: false
      web.refresh-interval: 100 ms

      taskmanager.numberOfTaskSlots: 3
      taskmanager.load-balance.mode: SLOTS
      taskmanager.cpu.cores: 1
      taskmanager.memory.framework.heap.size: 128m
      taskmanager.memory.framework.off-heap.size: 128m
      taskmanager.memory.task.heap.size: 384m
      taskmanager.memory.task.off-heap.size: 0m
      taskmanager.memory.managed.size: 256m
      taskmanager.memory.network.min: 8m
      taskmanager.memory.network.max: 8m
      taskmanager.memory.segment-size: 8kb
      taskmanager.memory.jvm-metaspace.size: 256m
      taskmanager.memory.jvm-overhead.min: 192m
      taskmanager.memory.jvm-overhead.max: 192m
      taskmanager.network.sort-shuffle.min-buffers: 16

      # One failed heartbeat detects a dead process, so the timeout can be long enough for a busy machine.
      heartbeat.interval: 1 s
      heartbeat.rpc-failure-threshold: 1
      heartbeat.timeout: 60 s
      pekko.ask.timeout: 60 s
      pekko.lookup.timeout: 60 s
      client.timeout: 5 min
      cluster.registration.max-timeout: 2 s
      cluster.registration.error-delay: 200 ms
      cluster.registration.refused-registration-delay: 200 ms
      restart-strategy.type: fixed-delay
      restart-strategy.fixed-delay.attempts: 1000000
      restart-strategy.fixed-delay.delay: 1 s
      """;

  private static final String LOGGING =
      """
      appender.out.type = File
      appender.out.fileName = ${sys:log.file}
      appender.out.name = out
      appender.out.layout.type = PatternLayout
      appender.out.layout.pattern = %d{HH:mm:ss.SSS} %p %c{1} %m%n%ex
      rootLogger = WARN, out
      logger.plugins.name = org.apache.flink.core.plugin
      logger.plugins.level = ERROR
      logger.metrics.name = org.apache.flink.metrics
      logger.metrics.level = ERROR
      logger.thaw.name = dev.thaw
      logger.thaw.level = INFO
      logger.jobs.name = org.apache.flink.runtime.executiongraph
      logger.jobs.level = INFO
      logger.checkpoints.name = org.apache.flink.runtime.checkpoint
      logger.checkpoints.level = INFO
      """;

  private FlinkSettings() {}

  static void write(Path folder, Map<String, Object> settings) throws IOException {
    StringBuilder yaml = new StringBuilder(FLINK);
    settings.forEach(
        (key, value) -> yaml.append(key + ": '" + value.toString().replace("'", "''") + "'\n"));
    Files.writeString(folder.resolve("config.yaml"), yaml);
    Files.writeString(logging(folder), LOGGING);
  }

  static Path logging(Path folder) {
    return folder.resolve("log4j2.properties");
  }

  /** Writes ZooKeeper's configuration, and returns the file. */
  static Path writeZooKeeper(Path folder, int port) throws IOException {
    Properties settings = new Properties();
    settings.putAll(
        Map.of(
            "dataDir", folder.resolve("zookeeper").toString(),
            "clientPortAddress", Loopback.HOST,
            "clientPort", Integer.toString(port),
            "tickTime", "500",
            "forceSync", "no",
            "preAllocSize", "1024",
            "admin.enableServer", "false"));
    Path file = folder.resolve("zoo.cfg");
    try (OutputStream out = Files.newOutputStream(file)) {
      settings.store(out, null);
    }
    return file;
  }
}
