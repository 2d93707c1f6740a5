package dev.thaw.flink.sink.internal;

import dev.thaw.catalog.TableLoader;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.flink.common.internal.row.RowDataAppender;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.cleanup.SinkOrphans;
import dev.thaw.internal.operation.compact.auto.SinkJob;
import dev.thaw.internal.operation.ingest.SinkTag;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.table.Table;
import java.io.Serializable;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.api.connector.sink2.InitContext;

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

  /**
   * Loads the table for a writer or the committer, which share what they fetch and commit if they
   * run in one process. A restart shares nothing with the tasks before it, which may have read a
   * damaged file.
   */
  public Supplier<Table> loaderOf(InitContext task) {
    String group = task.getJobInfo().getJobId() + " " + task.getTaskInfo().getAttemptNumber();
    return () -> {
      Table table = loader.load();
      TableAccess.handle(table).joinGroup(group);
      return table;
    };
  }

  public SinkOrphans orphansOf(TableHandle table, String run, String earlierRun) {
    return new SinkOrphans(table, plan.dataFolder(), run, earlierRun);
  }

  public String identityPrefix() {
    return options.values().getOrDefault(IDENTITY_PREFIX, "");
  }
}
