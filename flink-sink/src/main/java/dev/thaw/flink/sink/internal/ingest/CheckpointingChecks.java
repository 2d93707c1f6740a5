package dev.thaw.flink.sink.internal.ingest;

import dev.thaw.error.InvalidInputException;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.source.legacy.InputFormatSourceFunction;
import org.apache.flink.streaming.api.transformations.LegacySourceTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;

/** Refuses checkpoint settings under which the sink would lose or duplicate rows. */
public final class CheckpointingChecks {
  private CheckpointingChecks() {}

  public static void check(DataStream<?> input) {
    StreamExecutionEnvironment env = input.getExecutionEnvironment();
    RuntimeExecutionMode mode = env.getConfiguration().get(ExecutionOptions.RUNTIME_MODE);

    if (mode == RuntimeExecutionMode.BATCH) {
      return;
    }
    if (env.getCheckpointConfig().isCheckpointingEnabled()) {
      check(env.getConfiguration());
    } else if (!isBounded(input)) {
      throw new InvalidInputException(
          "The sink commits at checkpoints, and this unbounded job takes none, so nothing would"
              + " ever be committed. Set '"
              + CheckpointingOptions.CHECKPOINTING_INTERVAL.key()
              + "' before the sink is added.");
    }
  }

  /** For a job with checkpoints. Its tasks check again, since the settings may have changed. */
  static void check(ReadableConfig job) {
    if (job.get(CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE)
        != CheckpointingMode.EXACTLY_ONCE) {
      throw new InvalidInputException(
          "At-least-once checkpoints would duplicate rows after a failure. Set '"
              + CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE.key()
              + "' to 'EXACTLY_ONCE'.");
    } else if (!job.get(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH)) {
      throw new InvalidInputException(
          "Without a checkpoint after the input ends, its last rows would never be committed. Set '"
              + CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH.key()
              + "' to 'true'.");
    }
  }

  public static boolean isBounded(DataStream<?> input) {
    return isBounded(input.getTransformation());
  }

  public static boolean isBounded(Transformation<?> input) {
    return input.getTransitivePredecessors().stream().noneMatch(CheckpointingChecks::isUnbounded);
  }

  private static boolean isUnbounded(Transformation<?> transformation) {
    // Flink calls every input format unbounded, including SQL's VALUES, although they all end.
    if (transformation instanceof LegacySourceTransformation<?> legacy
        && legacy.getOperator().getUserFunction() instanceof InputFormatSourceFunction) {
      return false;
    }
    return transformation instanceof WithBoundedness source
        && source.getBoundedness() != Boundedness.BOUNDED;
  }
}
