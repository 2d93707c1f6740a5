package dev.thaw.flink.sink.internal;

import dev.thaw.catalog.TableLoader;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.flink.common.internal.row.RowDataAppender;
import dev.thaw.internal.operation.compact.auto.SinkJob;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.write.files.WritePlan;
import java.io.Serializable;

/** What the sink's tasks need, as settled when the job was built. */
public record SinkSetup(
    TableLoader loader,
    WritePlan plan,
    RowDataAppender appender,
    CommitTarget destination,
    boolean allowTableAhead,
    OptionValues options,
    SinkJob job)
    implements Serializable {
  /** A job property that starts the sink's identity, so that its snapshots can be recognised. */
  public static final String IDENTITY_PREFIX = "write.thaw.sink-id-prefix";

  public String identityPrefix() {
    return options.values().getOrDefault(IDENTITY_PREFIX, "");
  }
}
