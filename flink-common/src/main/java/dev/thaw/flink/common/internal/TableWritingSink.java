package dev.thaw.flink.common.internal;

import dev.thaw.catalog.TableLoader;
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
   * @param hasKey whether the table has a primary key, so that writing a change twice does no harm
   * @param sinkId random, and chosen when the sink is added to a job
   */
  record Destination(TableLoader loader, String tableUuid, boolean hasKey, String sinkId)
      implements Serializable {
    /**
     * Starts the id of each of the sink's runs in a job. The table records that id with the sink's
     * last checkpoint, so a later job can look up how far this one has committed.
     */
    public String runPrefix(JobID job) {
      return UUID.nameUUIDFromBytes((sinkId + job).getBytes(StandardCharsets.UTF_8)) + "-";
    }
  }
}
