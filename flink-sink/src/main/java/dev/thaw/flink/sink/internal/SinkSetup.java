package dev.thaw.flink.sink.internal;

import dev.thaw.catalog.TableLoader;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.flink.common.internal.RowDataAppender;
import dev.thaw.internal.commit.Destination;
import dev.thaw.internal.tiering.SinkJob;
import dev.thaw.internal.write.WritePlan;
import java.io.Serializable;

/** What the sink's tasks need, as settled when the job was built. */
public record SinkSetup(
    TableLoader loader,
    WritePlan plan,
    RowDataAppender appender,
    Destination destination,
    boolean allowTableAhead,
    OptionValues options,
    SinkJob job)
    implements Serializable {
  /** A job property that starts the sink's identity, so that its snapshots can be recognised. */
  public static final String IDENTITY_PREFIX = "write.thaw.sink-id-prefix";

  String identityPrefix() {
    return options.values().getOrDefault(IDENTITY_PREFIX, "");
  }
}
