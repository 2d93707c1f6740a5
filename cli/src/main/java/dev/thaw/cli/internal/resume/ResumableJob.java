package dev.thaw.cli.internal.resume;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.cli.internal.resume.JobRun.Checkpoint;
import dev.thaw.cli.internal.resume.JobSink.Outcome;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.BiFunction;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.PipelineOptionsInternal;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.RecoveryClaimMode;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One Flink job, through any number of stops and kills. A stream goes on from its newest
 * checkpoint. A job without one runs again, except for the sinks whose tables say that they have
 * committed. The caller must make sure that it is the same job, or {@link #forget} the earlier one.
 */
public final class ResumableJob {
  /** Builds the graph of a job with these sinks and settings. */
  public interface Builder
      extends BiFunction<List<Transformation<?>>, Configuration, StreamGraph> {}

  /**
   * What is written down before each run starts.
   *
   * @param marks one for each sink
   * @param restored whether the run went on from a checkpoint
   */
  private record Started(List<JsonNode> marks, boolean restored) {
    static Started parse(JsonNode json) {
      return new Started(json.path("sinks").valueStream().toList(), Json.bool(json, "restored"));
    }

    JsonNode json() {
      ObjectNode json = Json.object().put("restored", restored);
      json.putArray("sinks").addAll(marks);
      return json;
    }
  }

  private final Path runs;
  private final RecordFile started;
  private final LastCheckpoint lastCheckpoint;
  private final String wayOut;

  // Of the run that this process has built.
  private @Nullable JobRun run;
  private List<JobSink> sinks = List.of();
  private boolean takesCheckpoints;

  /**
   * @param wayOut ends each refusal, and tells the user how to give up the earlier runs
   */
  public ResumableJob(CheckpointFolder folder, String wayOut) {
    this.runs = folder.path().resolve("flink-job");
    this.started = new RecordFile(folder.path().resolve("flink-job.json"));
    this.lastCheckpoint =
        new LastCheckpoint(new RecordFile(folder.path().resolve("last-checkpoint.json")));
    this.wayOut = wayOut;
  }

  public boolean hasStarted() throws IOException {
    return started.read(Started::parse) != null;
  }

  /** Whether a run has read all its input and committed all its output. */
  public boolean hasFinished() throws IOException {
    List<JobRun> all = JobRun.in(runs);
    return !all.isEmpty() && all.get(0).reachedEnd();
  }

  public boolean hasWrittenTo(String tableUuid) throws IOException {
    Started earlier = started.read(Started::parse);
    return earlier != null
        && earlier.marks().stream().anyMatch(mark -> JobSink.isOfTable(mark, tableUuid));
  }

  /** Whether a job with one sink has committed to this table. Null if the table does not tell. */
  public @Nullable Boolean hasCommittedTo(@Nullable TableMetadata table) throws IOException {
    Started earlier = started.read(Started::parse);
    if (earlier == null || table == null || !hasWrittenTo(String.valueOf(table.uuid()))) {
      return null;
    }
    Outcome outcome = JobSink.outcomeIn(table, earlier.marks().get(0));
    return outcome == Outcome.UNKNOWN ? null : outcome == Outcome.COMMITTED;
  }

  /** Notes the checkpoints of the run that was just submitted, until the result is closed. */
  public Closeable recordCheckpoints() {
    return run != null && takesCheckpoints && !hasOnlyThawSinks()
        ? lastCheckpoint.follow(run)
        : () -> {};
  }

  private boolean hasOnlyThawSinks() {
    return sinks.stream().allMatch(JobSink::isThaw);
  }

  /** Whether it is certain that no run has left a checkpoint or a commit. */
  public boolean hasLeftNothing() throws IOException {
    Started earlier = started.read(Started::parse);
    return earlier == null
        || (run != null
            && !earlier.restored()
            && !run.hasEnded()
            && run.checkpoints().isEmpty()
            && outcomes(earlier).stream().allMatch(Outcome.NOTHING::equals));
  }

  /** Deletes all state, so that the next job starts from its beginning. */
  public void forget() throws IOException {
    run = null;
    FileUtils.deleteDirectory(runs.toFile());
    lastCheckpoint.file().delete();
    started.delete();
  }

  /**
   * Builds the next run, which the caller then submits with the configuration that the builder got.
   * Returns null if every sink has committed already.
   */
  public @Nullable StreamGraph build(
      List<Transformation<?>> allSinks, Configuration settings, Builder builder)
      throws IOException {
    sinks = allSinks.stream().map(JobSink::new).toList();
    takesCheckpoints =
        settings.get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH
            && new CheckpointConfig(settings).isCheckpointingEnabled();
    Started earlier = started.read(Started::parse);
    Path checkpoint = newestCheckpoint();
    if (checkpoint != null && !takesCheckpoints) {
      throw refusal("The job has a checkpoint, but no longer runs as a stream with checkpoints.");
    }
    List<JobSink> left = earlier == null || checkpoint != null ? sinks : uncommitted(earlier);
    if (left.isEmpty()) {
      return null;
    }

    JobID id = new JobID();
    JobRun next = JobRun.createIn(runs);
    StreamGraph graph =
        builder.apply(
            left.stream().<Transformation<?>>map(JobSink::transformation).toList(),
            configured(settings, id, next, checkpoint));
    graph.registerJobStatusHook(next.endRecorder());
    if (takesCheckpoints) {
      CountedSources.addTo(graph);
    }
    List<JsonNode> marks = new ArrayList<>();
    for (JobSink sink : sinks) {
      marks.add(
          left.contains(sink) ? sink.mark(id) : requireNonNull(earlier).marks().get(marks.size()));
    }
    started.write(new Started(marks, checkpoint != null).json());
    run = next;
    return graph;
  }

  /** Finds it, and deletes the runs before its own. */
  private @Nullable Path newestCheckpoint() throws IOException {
    Checkpoint newest = null;
    for (JobRun each : JobRun.in(runs)) {
      if (newest != null) {
        FileUtils.deleteDirectory(each.folder().toFile());
        continue;
      }
      List<Checkpoint> checkpoints = each.checkpoints();
      if (takesCheckpoints && checkpoints.isEmpty() && each.hasEnded() && !hasOnlyThawSinks()) {
        throw missingCheckpoints();
      }
      for (Checkpoint checkpoint : checkpoints) {
        // Thaw's sink refuses state that is older than its last commit. Others would repeat rows.
        if (checkpoint.id() == null && !hasOnlyThawSinks()) {
          throw refusal(
              "The checkpoint %s is damaged, and an older one may repeat rows."
                  .formatted(checkpoint.folder()));
        }
      }
      newest =
          checkpoints.stream()
              .filter(checkpoint -> checkpoint.id() != null)
              .max(Comparator.comparing(checkpoint -> requireNonNull(checkpoint.id())))
              .orElse(null);
    }
    if ((newest == null ? 0 : requireNonNull(newest.id())) < lastCheckpoint.id()) {
      throw missingCheckpoints();
    }
    return newest == null ? null : newest.folder();
  }

  private InvalidInputException missingCheckpoints() {
    return refusal(
        "The job has run before, but its checkpoints in %s are missing or damaged."
            .formatted(runs));
  }

  /** The sinks that have yet to run, after a run that left no checkpoint. */
  private List<JobSink> uncommitted(Started earlier) {
    List<Outcome> outcomes = outcomes(earlier);
    if (earlier.restored() || (takesCheckpoints && outcomes.contains(Outcome.COMMITTED))) {
      throw missingCheckpoints();
    }
    List<JobSink> committed = new ArrayList<>();
    List<JobSink> left = new ArrayList<>();
    for (int i = 0; i < sinks.size(); i++) {
      if (outcomes.get(i) == Outcome.UNKNOWN) {
        throw refusal(
            "The job was cut off, and %s does not tell whether it has written its rows. Check that."
                .formatted(sinks.get(i)));
      }
      (outcomes.get(i) == Outcome.COMMITTED ? committed : left).add(sinks.get(i));
    }
    for (JobSink sink : left) {
      if (committed.stream().anyMatch(sink::readsTableOf)) {
        throw refusal(
            "The job was cut off after it wrote %s. Its write to %s would now read those new rows."
                .formatted(committed, sink));
      }
    }
    return left;
  }

  private List<Outcome> outcomes(Started earlier) {
    List<Outcome> outcomes = new ArrayList<>();
    for (JobSink sink : sinks) {
      if (earlier.marks().size() != sinks.size()) {
        outcomes.add(Outcome.UNKNOWN);
      } else if (takesCheckpoints && !sink.isThaw()) {
        // As in Flink's own recovery: a sink with transactions commits only after a checkpoint.
        outcomes.add(Outcome.NOTHING);
      } else {
        outcomes.add(sink.outcomeOf(earlier.marks().get(outcomes.size())));
      }
    }
    return outcomes;
  }

  private static Configuration configured(
      Configuration settings, JobID id, JobRun run, @Nullable Path checkpoint) {
    Configuration config = new Configuration(settings);
    config.set(PipelineOptionsInternal.PIPELINE_FIXED_JOB_ID, id.toHexString());
    config.set(CheckpointingOptions.CHECKPOINT_STORAGE, "filesystem");
    config.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, JobRun.forFlink(run.folder()));
    // The job before this one had the same folder, and Flink may still be cleaning up after it.
    config.set(CheckpointingOptions.CREATE_CHECKPOINT_SUB_DIR, true);
    config.set(
        CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
        ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
    // The restored checkpoint must stay until the run has one of its own.
    config.set(StateRecoveryOptions.RESTORE_MODE, RecoveryClaimMode.NO_CLAIM);
    if (checkpoint != null) {
      config.set(StateRecoveryOptions.SAVEPOINT_PATH, JobRun.forFlink(checkpoint));
      config.set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, false);
    }
    return config;
  }

  private InvalidInputException refusal(String cause) {
    return new InvalidInputException(cause + " " + wayOut);
  }

  /**
   * Stops a stream at a savepoint, which commits all that it has read. If that is not possible, it
   * leaves the job for the caller to cancel, and the next run redoes a little more.
   *
   * @param end completes when the job has ended
   */
  public void stop(JobClient job, CompletableFuture<?> end)
      throws IOException, InterruptedException {
    JobRun stopped = run;
    if (stopped == null || !takesCheckpoints || end.isDone()) {
      return;
    }
    stopped.beginStop();
    try {
      CompletableFuture<?> savepoint =
          job.stopWithSavepoint(
              false, JobRun.forFlink(stopped.folder()), SavepointFormatType.CANONICAL);
      // The cluster ends with its job, and may not get to answer.
      CompletableFuture.anyOf(savepoint.thenCompose(path -> end), end).get();
    } catch (ExecutionException | IllegalStateException e) {
      LoggerFactory.getLogger(ResumableJob.class).info("The job did not stop at a savepoint", e);
    }
    if (!stopped.hasSavepoint()) {
      stopped.endStop();
    }
  }
}
