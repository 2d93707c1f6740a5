package dev.thaw.flink.sink.internal.statement;

import dev.thaw.error.NotFoundException;
import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.flink.common.internal.SkippableScan;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.transformations.SourceTransformation;

/**
 * Lets a statement's scans end without rows after a restart, if the statement has committed and
 * their snapshots have expired since. That is correct only for a scan that feeds nothing else in
 * the job.
 */
public record CommittedStatementScans(Transformation<byte[]> writers, StatementSetup setup) {
  /** {@code job} holds all transformations of the finished job. */
  public void allowSkipping(List<Transformation<?>> job) {
    Set<Transformation<?>> own = new HashSet<>(writers.getTransitivePredecessors());
    Set<Transformation<?>> shared = new HashSet<>();
    for (Transformation<?> other : job) {
      if (!own.contains(other) && !other.getTransitivePredecessors().contains(writers)) {
        shared.addAll(other.getTransitivePredecessors());
      }
    }
    for (Transformation<?> input : own) {
      if (input instanceof SourceTransformation<?, ?, ?> source
          && source.getSource() instanceof SkippableScan scan) {
        scan.skipIf(new Committed(setup, shared.contains(input)));
      }
    }
  }

  private record Committed(StatementSetup setup, boolean scanIsShared)
      implements SkippableScan.SkipCheck {
    @Override
    public boolean allowsSkipping(JobID job) {
      boolean committed = setup.hasCommittedIn(job);
      if (committed && scanIsShared) {
        throw FatalFailures.forFlink(
            new NotFoundException(
                    "This "
                        + setup.statement().kind()
                        + " has committed, so do not run it again. But its job has restarted, and"
                        + " another statement of the job reads a snapshot that has expired since."
                        + " Check whether that statement has committed too.")
                .inTable(setup.statement().plan().tableName()));
      }
      return committed;
    }
  }
}
