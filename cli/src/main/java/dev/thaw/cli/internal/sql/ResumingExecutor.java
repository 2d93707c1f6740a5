package dev.thaw.cli.internal.sql;

import dev.thaw.cli.internal.resume.ResumableJob;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.flink.sink.internal.ingest.CheckpointingChecks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.dag.Pipeline;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.JobStatusHook;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.operators.collect.CollectSinkOperatorFactory;
import org.apache.flink.streaming.api.transformations.LegacySinkTransformation;
import org.apache.flink.table.delegation.Executor;

/** Builds the job of a statement so that it goes on from that statement's earlier runs. */
record ResumingExecutor(Executor flink, ResumableJob job) implements Executor {
  /** Ends a statement that needs no job, since an earlier run has committed all its rows. */
  static final class AlreadyCommitted extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  @Override
  public Pipeline createPipeline(
      List<Transformation<?>> sinks,
      ReadableConfig settings,
      String name,
      List<JobStatusHook> hooks) {
    if (sinks.stream().anyMatch(ResumingExecutor::printsRows)) {
      if (!sinks.stream().allMatch(CheckpointingChecks::isBounded)) {
        throw new UnsupportedFeatureException(
            "A query without an end cannot go on where it stopped, since nothing records which rows"
                + " it has printed. INSERT its rows into a table, or leave --checkpoints out.");
      }
      return flink.createPipeline(sinks, settings, name, hooks);
    }
    try {
      StreamGraph graph =
          job.build(
              sinks,
              Configuration.fromMap(settings.toMap()),
              (left, config) -> (StreamGraph) flink.createPipeline(left, config, name, hooks));
      if (graph == null) {
        throw new AlreadyCommitted();
      }
      return graph;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean printsRows(Transformation<?> sink) {
    return sink instanceof LegacySinkTransformation<?> legacy
        && legacy.getOperatorFactory() instanceof CollectSinkOperatorFactory;
  }

  @Override
  public Pipeline createPipeline(
      List<Transformation<?>> sinks, ReadableConfig settings, String name) {
    return createPipeline(sinks, settings, name, List.of());
  }

  @Override
  public ReadableConfig getConfiguration() {
    return flink.getConfiguration();
  }

  @Override
  public JobExecutionResult execute(Pipeline pipeline) throws Exception {
    return flink.execute(pipeline);
  }

  @Override
  public JobClient executeAsync(Pipeline pipeline) throws Exception {
    return flink.executeAsync(pipeline);
  }

  @Override
  public boolean isCheckpointingEnabled() {
    return flink.isCheckpointingEnabled();
  }
}
