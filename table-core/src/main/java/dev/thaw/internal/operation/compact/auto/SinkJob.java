package dev.thaw.internal.operation.compact.auto;

import dev.thaw.internal.operation.ingest.SinkTag;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.io.Serializable;
import java.util.Map;

/**
 * What compaction needs to know of the job that it runs in.
 *
 * @param overrides the table properties that the job sets for itself
 * @param startSequence the table's last sequence number when the job was built
 */
public record SinkJob(
    String tableUuid, String branch, Map<String, String> overrides, long startSequence)
    implements Serializable {
  /** With n times this many snapshots in the table, about one short job in n expires them. */
  private static final int SNAPSHOTS_PER_COMMIT = 20;

  /** The job with a tag for the files that it compacts; see {@link SinkTag#forCompaction}. */
  public SinkJob tagged(String runPrefix) {
    return new SinkJob(
        tableUuid, branch, SinkTag.ofWriter(runPrefix, false).addTo(overrides), startSequence);
  }

  /**
   * Whether even a short job should expire snapshots. A job's first expiry reads every snapshot's
   * manifest list, so jobs take turns, and the cost per commit does not grow with the history.
   */
  public boolean hasTurnToExpire(TableMetadata metadata) {
    // Odd, so that it does not fall into step with two writers that alternate.
    long commits = metadata.history().snapshots().size() / SNAPSHOTS_PER_COMMIT | 1;
    return commits == 1 || metadata.lastSequenceNumber() / commits > startSequence / commits;
  }
}
