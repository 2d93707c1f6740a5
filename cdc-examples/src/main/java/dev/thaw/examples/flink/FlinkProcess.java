package dev.thaw.examples.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.thaw.servers.Program;
import dev.thaw.servers.Wait;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A Flink process for an example's jobs. It has Thaw and the connectors only as the jars that a
 * cluster has in {@code lib/}.
 */
public final class FlinkProcess implements AutoCloseable {
  static final String DONE = "_done";
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path folder;
  private final Program process;
  private final Semaphore done = new Semaphore(0);
  private final CompletableFuture<?> output;

  /**
   * Starts the process.
   *
   * @param root the built checkout
   * @param folder for checkpoints, logs and temporary files
   * @param changes takes the results of queries, each an object with {@code _op} and the columns
   */
  public FlinkProcess(
      Path root, Path folder, Map<String, String> settings, Consumer<JsonNode> changes)
      throws IOException {
    this.folder = folder;
    process = Program.startWithInput("Flink", command(root), folder);
    output = CompletableFuture.runAsync(() -> read(changes), task -> new Thread(task).start());
    Map<String, String> all = new HashMap<>(EmbeddedFlink.settings());
    all.put("execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION");
    all.putAll(settings);
    send(all);
  }

  /** Thaw's jar and the two connectors. */
  public static List<Path> jars(Path root) throws IOException {
    try (DirectoryStream<Path> shaded =
        Files.newDirectoryStream(root.resolve("flink-sql/target"), "thaw-flink-[0-9]*.jar")) {
      for (Path thaw : shaded) {
        return List.of(
            thaw,
            root.resolve("cdc-examples/target/postgres-cdc.jar"),
            root.resolve("cdc-examples/target/elasticsearch-sink.jar"));
      }
    }
    throw new IOException(
        "Thaw's jar for Flink is missing. Run cdc-examples/build, or give Maven -Pshade beside"
            + " -Dquick.");
  }

  private ProcessBuilder command(Path root) throws IOException {
    List<Path> classPath = new ArrayList<>(jars(root));
    try (Stream<Path> lib = Files.list(root.resolve("cli/target/lib"))) {
      lib.filter(jar -> !jar.getFileName().toString().startsWith("thaw-"))
          .sorted()
          .forEach(classPath::add);
    }
    classPath.add(root.resolve("cdc-examples/target/classes"));
    ProcessBuilder command =
        Program.java(
            classPath,
            List.of(
                "-Xmx1500m",
                // A run is too short to pay for the optimizing compiler.
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseParallelGC",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-Dfile.encoding=UTF-8",
                "-Djava.io.tmpdir=" + folder,
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                SqlRunner.class.getName()));
    command
        .environment()
        .put("FLINK_PLUGINS_DIR", root.resolve("cdc-examples/target/plugins").toString());
    return command.directory(folder.toFile());
  }

  /** Returns once a streaming job has started, or a batch job has ended. */
  public void run(String job, String sql) throws IOException {
    String checkpoints =
        "SET 'execution.checkpointing.dir' = '" + checkpoints(job).toUri() + "';\n";
    ask(new SqlRunner.Request(job, checkpoints + sql));
  }

  /** Starts a cancelled job from its last checkpoint. */
  public void restore(String job, String sql) throws IOException {
    Path checkpoint = lastCheckpoint(job).orElseThrow();
    run(job, "SET 'execution.state-recovery.path' = '" + checkpoint.toUri() + "';\n" + sql);
  }

  public void cancel(String job) throws IOException {
    ask(new SqlRunner.Request(job, null));
  }

  /** Checkpoints lie in {@code <job id>/chk-<number>}. */
  public Optional<Path> lastCheckpoint(String job) {
    return children(checkpoints(job).toFile())
        .flatMap(FlinkProcess::children)
        .map(checkpoint -> new File(checkpoint, "_metadata"))
        .filter(File::exists)
        .max(Comparator.comparingLong(File::lastModified))
        .map(metadata -> metadata.getParentFile().toPath());
  }

  private static Stream<File> children(File folder) {
    return Stream.ofNullable(folder.listFiles()).flatMap(Stream::of);
  }

  private Path checkpoints(String job) {
    return folder.resolve("checkpoints").resolve(job);
  }

  /** Fails if a job has failed, or taking a change has. */
  public void checkRunning() throws IOException {
    process.checkRunning();
    try {
      output.getNow(null);
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private void ask(SqlRunner.Request request) throws IOException {
    checkRunning();
    send(request);
    while (!done.tryAcquire()) {
      checkRunning();
      Wait.pause(Duration.ofMillis(20));
    }
  }

  private void send(Object line) throws IOException {
    process.input().write((JSON.writeValueAsString(line) + "\n").getBytes(UTF_8));
    process.input().flush();
  }

  private void read(Consumer<JsonNode> changes) {
    try (MappingIterator<JsonNode> lines =
        JSON.readerFor(JsonNode.class).readValues(process.output())) {
      while (lines.hasNextValue()) {
        JsonNode line = lines.nextValue();
        if (line.has(DONE)) {
          done.release();
        } else {
          changes.accept(line);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    process.close();
  }
}
