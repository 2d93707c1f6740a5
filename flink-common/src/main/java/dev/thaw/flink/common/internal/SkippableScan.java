package dev.thaw.flink.common.internal;

import java.io.Serializable;
import org.apache.flink.api.common.JobID;

/**
 * A scan of one snapshot that gives no rows if the snapshot has expired and the job no longer needs
 * them. A statement's job that restarts after its commit runs its scans again, and must not fail
 * then.
 */
public interface SkippableScan {
  /** Decides whether a job can do without the scan's rows. Called only if they have expired. */
  interface SkipCheck extends Serializable {
    boolean allowsSkipping(JobID job);
  }

  /** Must be called before Flink serializes the job. It has no effect on a read of changes. */
  void skipIf(SkipCheck check);
}
