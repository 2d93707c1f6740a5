package dev.thaw.benchmarks.peers;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.thaw.io.Storage;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs each step in a JVM of its own, which has only its engine's jars beside this one's. */
final class Forks {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int STEP_MINUTES = Integer.getInteger("thaw.step-minutes", 60);

  private final Path peers;
  private final Path folder;
  private final @Nullable ObjectStore store;
  private final Map<Orders, Long> checksums = new HashMap<>();

  /** Without a store, the tables are in the folder. */
  Forks(Path peers, Path folder, @Nullable ObjectStore store) {
    this.store = store;
    this.peers = peers;
    this.folder = folder;
  }

  Map<Figure, Double> run(Step step) throws IOException, InterruptedException {
    Path scratch = Files.createDirectories(folder.resolve("scratch"));
    Path log = folder.resolve("step.log");
    Path figures = folder.resolve("figures.json");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms" + step.heapMegabytes() + "m",
                "-Xmx" + step.heapMegabytes() + "m",
                "-XX:+AlwaysPreTouch",
                "-XX:+UseG1GC",
                "-Djava.io.tmpdir=" + scratch,
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "--add-opens=java.base/java.lang=ALL-UNNAMED"));
    String profiles = System.getProperty("thaw.profiles");
    if (profiles != null) {
      command.add(
          "-XX:StartFlightRecording=settings=profile,filename="
              + Path.of(
                  profiles, step.engine() + "-" + step.task() + "-" + step.warehouse() + ".jfr"));
    }
    command.addAll(
        List.of(
            "-cp",
            classPath(step.engine()),
            StepMain.class.getName(),
            JSON.writeValueAsString(step),
            folder.resolve(step.warehouse()).toString(),
            Long.toString(
                step.task() == Step.Task.LOOKUP
                    ? step.orders().lookupChecksum()
                    : checksums.computeIfAbsent(step.orders(), Orders::checksum)),
            figures.toString()));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    if (store != null) {
      // A step that failed has left its counts.
      store.takeFigures();
      builder.environment().putAll(store.environment(peers.resolve("plugins")));
    }
    Process process = builder.start();
    try {
      if (!process.waitFor(STEP_MINUTES, TimeUnit.MINUTES)) {
        throw new IllegalStateException(step + " did not end in " + STEP_MINUTES + " minutes");
      } else if (process.exitValue() != 0) {
        throw new IllegalStateException(step + " failed:\n" + Files.readString(log));
      }
    } finally {
      process.destroyForcibly().waitFor();
      Storage.local().deleteFolder(scratch.toString());
    }
    Map<Figure, Double> measured =
        JSON.readValue(figures.toFile(), new TypeReference<EnumMap<Figure, Double>>() {});
    if (store != null) {
      measured.putAll(store.takeFigures());
    }
    return measured;
  }

  private String classPath(Engine engine) {
    return Stream.concat(
            engine.jarFolders().stream().map(name -> peers.resolve(name) + File.separator + "*"),
            Stream.of(System.getProperty("java.class.path")))
        .collect(Collectors.joining(File.pathSeparator));
  }
}
