package dev.thaw.flink.common.internal;

import dev.thaw.catalog.TableLoader;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import org.apache.flink.api.common.JobID;

/** Thaw's sink, as a source in the same job sees it. */
public interface TableWritingSink {
  Destination destination();

  /**
   * The table that the sink writes to.
   *
   * @param replacesRows whether a key's last change wins, so that writing one twice does no harm
   * @param aggregates whether it keeps totals, which are wrong if a row is missed or added twice
   * @param sinkId random, and chosen when the sink is added to a job
   */
  record Destination(
      TableLoader loader,
      String tableUuid,
      CommitTarget target,
      boolean replacesRows,
      boolean aggregates,
      String sinkId)
      implements Serializable {
    /** Loads the table. False for one whose rows have all been deleted but not yet compacted. */
    public boolean isEmpty() {
      StoredSnapshot head = target.parentIn(TableAccess.handle(loader.load()).metadata());
      return head == null || "0".equals(head.summary("total-records"));
    }

    /**
     * Starts the id of each of the sink's runs in a job. The table records that id with the sink's
     * last checkpoint, so a later job can look up how far this one has committed.
     */
    public String runPrefix(JobID job) {
      return UUID.nameUUIDFromBytes((sinkId + job).getBytes(StandardCharsets.UTF_8)) + "-";
    }
  }
}
