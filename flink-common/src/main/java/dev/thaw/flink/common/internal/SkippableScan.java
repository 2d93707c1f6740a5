package dev.thaw.flink.common.internal;

import dev.thaw.catalog.TableLoader;
import dev.thaw.internal.TableAccess;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.runtime.metrics.scope.ScopeFormat;

/**
 * A scan of one snapshot that gives no rows if the snapshot has expired and the job no longer needs
 * them. A statement's job that restarts after its commit runs its scans again, and must not fail
 * then.
 */
public final class SkippableScan<T, S extends SourceSplit, E> implements Source<T, S, E> {
  private static final long serialVersionUID = 1L;

  /** Decides whether a job can do without the scan's rows. Called only if they have expired. */
  public interface Excuse extends Serializable {
    boolean holdsIn(JobID job);
  }

  private final Source<T, S, E> scan;
  private final TableLoader table;
  private final long snapshotId;
  private final List<Excuse> excuses = new ArrayList<>();

  public SkippableScan(Source<T, S, E> scan, TableLoader table, long snapshotId) {
    this.scan = scan;
    this.table = table;
    this.snapshotId = snapshotId;
  }

  /** Must be called before Flink serializes the job. */
  public void add(Excuse excuse) {
    excuses.add(excuse);
  }

  @Override
  public SourceReader<T, S> createReader(SourceReaderContext context) throws Exception {
    if (!excuses.isEmpty()
        && TableAccess.handle(table.load()).metadata().history().find(snapshotId) == null) {
      // A reader's context has the job id only in the variables of its metrics.
      String job = context.metricGroup().getAllVariables().get(ScopeFormat.SCOPE_JOB_ID);
      if (job != null
          && excuses.stream().anyMatch(excuse -> excuse.holdsIn(JobID.fromHexString(job)))) {
        return new EmptyReader<>();
      }
    }
    return scan.createReader(context);
  }

  @Override
  public Boundedness getBoundedness() {
    return scan.getBoundedness();
  }

  @Override
  public SplitEnumerator<S, E> createEnumerator(SplitEnumeratorContext<S> context)
      throws Exception {
    return scan.createEnumerator(context);
  }

  @Override
  public SplitEnumerator<S, E> restoreEnumerator(SplitEnumeratorContext<S> context, E state)
      throws Exception {
    return scan.restoreEnumerator(context, state);
  }

  @Override
  public SimpleVersionedSerializer<S> getSplitSerializer() {
    return scan.getSplitSerializer();
  }

  @Override
  public SimpleVersionedSerializer<E> getEnumeratorCheckpointSerializer() {
    return scan.getEnumeratorCheckpointSerializer();
  }

  /** Ends only after the enumerator's last event, since Flink fails a task that misses an event. */
  private static final class EmptyReader<T, S extends SourceSplit> implements SourceReader<T, S> {
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    @Override
    public InputStatus pollNext(ReaderOutput<T> output) {
      return ended.isDone() ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
      return ended;
    }

    @Override
    public void notifyNoMoreSplits() {
      ended.complete(null);
    }

    @Override
    public List<S> snapshotState(long checkpointId) {
      return List.of();
    }

    @Override
    public void start() {}

    @Override
    public void addSplits(List<S> splits) {}

    @Override
    public void close() {}
  }
}
