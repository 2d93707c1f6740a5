package dev.thaw.flink.sink.internal;

import dev.thaw.catalog.TableLoader;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.flink.common.internal.row.RowDataAppender;
import dev.thaw.internal.operation.cleanup.SinkOrphans;
import dev.thaw.internal.operation.compact.auto.SinkJob;
import dev.thaw.internal.operation.ingest.SinkTag;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import java.io.Serializable;
import java.util.Map;

/** Everything that the sink's tasks need, fixed when the job is built. */
public record SinkSetup(
    TableLoader loader,
    WritePlan plan,
    RowDataAppender appender,
    CommitTarget destination,
    boolean allowTableAhead,
    OptionValues options,
    SinkJob job)
    implements Serializable {
  /** An option that gives the sink's identity a prefix, by which its snapshots can be found. */
  public static final String IDENTITY_PREFIX = "write.thaw.sink-id-prefix";

  /**
   * The job's overrides, with a tag for new files. A job that may go on under a new identity has
   * none: another job that was restored from its state would take its files for orphans.
   */
  public Map<String, String> overridesWith(SinkTag tag) {
    return allowTableAhead ? job.overrides() : tag.addTo(job.overrides());
  }

  public SinkOrphans orphansOf(TableHandle table, String run, String earlierRun) {
    return new SinkOrphans(table, plan.dataFolder(), run, earlierRun);
  }

  public String identityPrefix() {
    return options.values().getOrDefault(IDENTITY_PREFIX, "");
  }
}
