package dev.thaw.flink.common.internal.row;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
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
          && source.getSource().getClass().getName().startsWith("dev.thaw.")) {
        try (ViewFinder finder = new ViewFinder()) {
          finder.writeObject(source.getSource());
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
  }

  public static boolean occurIn(LogicalType type) {
    return LogicalTypeChecks.hasNested(
        type, part -> part.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE));
  }

  /** Serialization visits all that a source sends to its tasks, however the source is wrapped. */
  private static final class ViewFinder extends ObjectOutputStream {
    ViewFinder() throws IOException {
      super(OutputStream.nullOutputStream());
      enableReplaceObject(true);
    }

    @Override
    protected Object replaceObject(Object part) {
      if (part instanceof RowDataViews views) {
        views.requireExactTimes();
      }
      return part;
    }
  }
}
