package dev.thaw.flink.sink.internal.statement;

import dev.thaw.error.NotFoundException;
import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.flink.common.internal.SkippableScan;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.streaming.api.transformations.SourceTransformationWrapper;
import org.apache.flink.streaming.api.transformations.StubTransformation;

/**
 * Lets the scans that feed a statement end without rows, if the statement has committed and their
 * snapshots have expired since. That is right only for a scan that feeds nothing else, which shows
 * once the job is complete: Flink resolves a {@link StubTransformation} by offering it every
 * transformation of the job.
 *
 * <p>It stands between the writers and the committer, and does not become an operator.
 */
public final class CommittedStatementScans extends SourceTransformationWrapper<byte[]> {
  private final Transformation<byte[]> writers;
  private final StatementSetup setup;

  public CommittedStatementScans(Transformation<byte[]> writers, StatementSetup setup) {
    super(writers);
    this.writers = writers;
    this.setup = setup;
    setParallelism(writers.getParallelism(), writers.isParallelismConfigured());
  }

  /** What Flink translates in place of this. */
  @Override
  public Transformation<byte[]> getInput() {
    Set<Transformation<?>> job = new HashSet<>();
    return StubTransformation.create(
        writers.getOutputType(),
        offered -> {
          job.add(offered);
          return offered.equals(this);
        },
        found -> {
          excuseScans(job);
          return writers;
        });
  }

  private void excuseScans(Set<Transformation<?>> job) {
    Set<Transformation<?>> own = new HashSet<>(getTransitivePredecessors());
    Set<Transformation<?>> shared = new HashSet<>();
    for (Transformation<?> other : job) {
      if (!own.contains(other) && !other.getTransitivePredecessors().contains(this)) {
        shared.addAll(other.getTransitivePredecessors());
      }
    }
    for (Transformation<?> step : own) {
      if (step instanceof SourceTransformation<?, ?, ?> source
          && source.getSource() instanceof SkippableScan<?, ?, ?> scan) {
        scan.add(new Committed(setup, shared.contains(step)));
      }
    }
  }

  private record Committed(StatementSetup setup, boolean scanIsShared)
      implements SkippableScan.Excuse {
    @Override
    public boolean holdsIn(JobID job) {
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
