package dev.thaw.flink.common.internal.row;

import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Iceberg stores a time in microseconds, and Flink holds milliseconds. A job may show such a time
 * without its last digits, but must not store it that way.
 */
public final class ExactTimes {
  /** One of Thaw's sources. */
  public interface Reader {
    void requireExactTimes();
  }

  private ExactTimes() {}

  /**
   * If a sink writes times, makes the Thaw sources that feed it fail on one that they would cut.
   */
  public static void require(DataStream<?> input, LogicalType written) {
    if (!occurIn(written)) {
      return;
    }
    for (Transformation<?> step : input.getTransformation().getTransitivePredecessors()) {
      if (step instanceof SourceTransformation<?, ?, ?> source
          && source.getSource() instanceof Reader reader) {
        reader.requireExactTimes();
      }
    }
  }

  public static boolean occurIn(LogicalType type) {
    return LogicalTypeChecks.hasNested(
        type, part -> part.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE));
  }
}
