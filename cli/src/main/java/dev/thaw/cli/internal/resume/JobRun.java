package dev.thaw.cli.internal.resume;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.core.execution.JobStatusHook;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The folder of one start of a job: Flink's checkpoints, the savepoint of a clean stop, and how it
 * ended. A run never writes to an earlier one's folder.
 */
record JobRun(Path folder, long number) {
  private static final String PREFIX = "run-";
  private static final String METADATA = "_metadata";
  private static final String STOPPING = "stopping";
  private static final String ENDED = "ended";

  /**
   * A checkpoint or savepoint that Flink has completed.
   *
   * @param id null if its metadata cannot be read
   */
  record Checkpoint(Path folder, @Nullable Long id) {}

  /** The runs in a folder, the newest first. */
  static List<JobRun> in(Path parent) throws IOException {
    return entries(parent, PREFIX + "\\d{1,18}").stream()
        .map(
            run ->
                new JobRun(
                    run, Long.parseLong(run.getFileName().toString().substring(PREFIX.length()))))
        .sorted(Comparator.comparingLong(JobRun::number).reversed())
        .toList();
  }

  static JobRun createIn(Path parent) throws IOException {
    long number = in(parent).stream().mapToLong(JobRun::number).max().orElse(0) + 1;
    return new JobRun(Files.createDirectories(parent.resolve(PREFIX + number)), number);
  }

  private static List<Path> entries(Path parent, String namePattern) throws IOException {
    if (!Files.isDirectory(parent)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(parent)) {
      return entries.filter(entry -> entry.getFileName().toString().matches(namePattern)).toList();
    }
  }

  /** Flink writes the metadata last, so a folder without it is of a checkpoint that was cut off. */
  private List<Path> completedFolders() throws IOException {
    List<Path> found = new ArrayList<>(entries(folder, "savepoint-.*"));
    for (Path ofJob : entries(folder, "\\p{XDigit}{32}")) {
      found.addAll(entries(ofJob, "chk-.*"));
    }
    return found.stream().filter(each -> Files.exists(each.resolve(METADATA))).toList();
  }

  List<Checkpoint> checkpoints() throws IOException {
    return completedFolders().stream().map(each -> new Checkpoint(each, idOf(each))).toList();
  }

  /** The id of the newest completed checkpoint, or 0. It reads only the metadata of savepoints. */
  long lastCheckpointId() throws IOException {
    long last = 0;
    for (Path each : completedFolders()) {
      String name = each.getFileName().toString();
      Long id =
          name.matches("chk-\\d{1,18}")
              ? Long.valueOf(name.substring("chk-".length()))
              : idOf(each);
      last = id == null ? last : Math.max(last, id);
    }
    return last;
  }

  private static @Nullable Long idOf(Path checkpoint) {
    try (DataInputStream metadata =
        new DataInputStream(
            new BufferedInputStream(Files.newInputStream(checkpoint.resolve(METADATA))))) {
      return Checkpoints.loadCheckpointMetadata(
              metadata, JobRun.class.getClassLoader(), forFlink(checkpoint))
          .getCheckpointId();
    } catch (IOException | RuntimeException e) {
      LoggerFactory.getLogger(JobRun.class).warn("Cannot read checkpoint {}", checkpoint, e);
      return null;
    }
  }

  static String forFlink(Path path) {
    return "file:" + path;
  }

  /** Flink calls a job finished after a stop too, so this must be recorded before that. */
  void beginStop() throws IOException {
    Files.createFile(folder.resolve(STOPPING));
  }

  /** Without a savepoint, the job has not been stopped, and may have reached its end instead. */
  void endStop() throws IOException {
    Files.deleteIfExists(folder.resolve(STOPPING));
  }

  boolean hasSavepoint() throws IOException {
    return checkpoints().stream()
        .anyMatch(saved -> saved.folder().getFileName().toString().startsWith("savepoint"));
  }

  /** Whether Flink has called it finished, at the end of its input or at a savepoint. */
  boolean hasEnded() {
    return Files.exists(folder.resolve(ENDED));
  }

  boolean reachedEnd() throws IOException {
    return hasEnded() && !Files.exists(folder.resolve(STOPPING)) && !hasSavepoint();
  }

  /** Flink deletes a finished job's checkpoints, and calls this hook before it does. */
  JobStatusHook endRecorder() {
    return new EndRecorder(folder.resolve(ENDED).toString());
  }

  private record EndRecorder(String file) implements JobStatusHook {
    @Override
    public void onFinished(JobID job) {
      try {
        Files.write(Path.of(file), new byte[0]);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void onCreated(JobID job) {}

    @Override
    public void onFailed(JobID job, Throwable failure) {}

    @Override
    public void onCanceled(JobID job) {}
  }
}
