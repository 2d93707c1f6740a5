package dev.thaw.examples.flink;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Settings for a Flink inside an example's process. */
public final class EmbeddedFlink {
  private EmbeddedFlink() {}

  /** On loopback, with a checkpoint each second, and no restart that would hide a failure. */
  public static Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>();
    Stream.of(
            "jobmanager.bind-host",
            "jobmanager.rpc.address",
            "taskmanager.bind-host",
            "taskmanager.host",
            "rest.bind-address",
            "rest.address")
        .forEach(key -> settings.put(key, "127.0.0.1"));
    settings.put("rest.bind-port", "0");
    settings.put("execution.checkpointing.interval", "1 s");
    settings.put("restart-strategy.type", "none");
    settings.put("classloader.check-leaked-classloader", "false");
    return settings;
  }
}
