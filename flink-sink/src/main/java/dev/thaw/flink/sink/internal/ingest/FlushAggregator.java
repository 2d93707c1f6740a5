package dev.thaw.flink.sink.internal.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.flink.common.internal.TableWritingSink;
import dev.thaw.flink.sink.internal.SinkSetup;
import dev.thaw.flink.sink.internal.maintenance.OrphanSweep;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.ingest.Flush;
import dev.thaw.internal.operation.ingest.SinkState;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WrittenFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableSummary;
import org.apache.flink.streaming.api.connector.sink2.CommittableWithLineage;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.util.SimpleVersionedListState;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Combines the files that all writers wrote for a checkpoint into one numbered flush. Its state
 * holds the sink's identity.
 */
final class FlushAggregator extends AbstractStreamOperator<CommittableMessage<List<Flush>>>
    implements OneInputStreamOperator<
            CommittableMessage<WrittenFiles>, CommittableMessage<List<Flush>>>,
        BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final SinkSetup setup;
  private final TableWritingSink.Destination destination;
  // A job without checkpoints has no state, so a restarted task derives its identity from this.
  private final String graphIdentity = newId();
  private final long graphMillis = System.currentTimeMillis();

  private transient ListState<SinkState> stored;
  private transient SinkState state;
  private transient String run;
  private transient NavigableMap<Long, List<WrittenFiles>> byWriterCheckpoint;
  private transient long lastCheckpointId;
  private transient @Nullable OrphanSweep sweep;

  @SuppressWarnings("NullAway.Init") // Flink calls initializeState first.
  FlushAggregator(SinkSetup setup, TableWritingSink.Destination destination) {
    this.destination = destination;
    this.setup = setup;
  }

  private static String newId() {
    return UUID.randomUUID().toString().replace("-", "");
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    if (hasCheckpoints()) {
      FatalFailures.guard(
          () -> CheckpointingChecks.check(getContainingTask().getJobConfiguration()));
    }
    stored =
        new SimpleVersionedListState<>(
            context
                .getOperatorStateStore()
                .getListState(
                    new ListStateDescriptor<>("thaw-sink", BytePrimitiveArraySerializer.INSTANCE)),
            SinkSerializers.STATE);
    byWriterCheckpoint = new TreeMap<>();
    lastCheckpointId = context.getRestoredCheckpointId().orElse(0);
    // With checkpoints, nothing is committed until the identity is in state, so a start without
    // state can take a new one. It must, since the same graph may have run before.
    String identity = hasCheckpoints() ? newId() : identityWithoutState();
    run = destination.runPrefix(getRuntimeContext().getJobInfo().getJobId()) + identity;
    state =
        SinkState.fresh(
            setup.identityPrefix() + identity,
            setup.plan().tableUuid(),
            setup.destination().branch(),
            now());
    for (SinkState restored : stored.get()) {
      FatalFailures.guard(() -> resume(restored));
    }
    if (hasCheckpoints()
        && (context.isRestored() || getRuntimeContext().getTaskInfo().getAttemptNumber() > 0)) {
      sweep = new OrphanSweep(setup, run, state.lastRun(), getMetricGroup());
    }
  }

  /** The same in every attempt of one job, and different if its graph is submitted as another. */
  private String identityWithoutState() {
    String graphAndJob = graphIdentity + getRuntimeContext().getJobInfo().getJobId();
    return UUID.nameUUIDFromBytes(graphAndJob.getBytes(UTF_8)).toString().replace("-", "");
  }

  private void resume(SinkState restored) {
    TableHandle table = TableAccess.handle(setup.loader().load());
    table.checkSameTable(restored.tableUuid(), table.metadata());
    String conflict = restored.conflictWith(table.metadata());
    if (conflict != null && !setup.allowTableAhead()) {
      throw new InvalidInputException(
              conflict
                  + " To continue from this state anyway, set the option 'allow-table-ahead' to"
                  + " 'true'.")
          .inTable(table.name());
    } else if (conflict != null) {
      LOG.warn(
          "Table {}: {} Continuing under a new identity, as 'allow-table-ahead' is set.",
          table.name(),
          conflict);
    } else if (restored.branch().equals(setup.destination().branch())) {
      state = restored;
    }
  }

  @Override
  public void processElement(StreamRecord<CommittableMessage<WrittenFiles>> element) {
    if (element.getValue() instanceof CommittableWithLineage<WrittenFiles> written) {
      if (sweep != null) {
        sweep.received(written.getCommittable());
      }
      if (!written.getCommittable().allFiles().isEmpty()) {
        byWriterCheckpoint
            .computeIfAbsent(written.getCheckpointId(), id -> new ArrayList<>())
            .add(written.getCommittable());
      }
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    emit(checkpointId, false);
  }

  @Override
  public void endInput() {
    emit(lastCheckpointId + 1, true);
  }

  /**
   * Writers also flush for checkpoints that are aborted before they reach this operator. Each such
   * flush gets its own snapshot, since equality deletes do not apply to rows of the same snapshot.
   */
  private void emit(long checkpointId, boolean inputEnded) {
    lastCheckpointId = checkpointId;
    List<Flush> flushes = new ArrayList<>();
    while (!byWriterCheckpoint.isEmpty()) {
      Map.Entry<Long, List<WrittenFiles>> parts = byWriterCheckpoint.pollFirstEntry();
      String previousRun = state.lastRun();
      state = state.afterFlush(run, now());
      flushes.add(
          new Flush(
              state,
              previousRun,
              parts.getKey(),
              inputEnded && byWriterCheckpoint.isEmpty(),
              setup.destination().wapId(),
              WrittenFiles.join(parts.getValue())));
    }
    if (!flushes.isEmpty() && sweep != null) {
      sweep.flushed(checkpointId);
    }
    // An empty list tells the committer that the input ended after its last commit.
    if (!flushes.isEmpty() || (inputEnded && state.flushes() > 0)) {
      output.collect(new StreamRecord<>(new CommittableSummary<>(0, 1, checkpointId, 1, 0)));
      output.collect(new StreamRecord<>(new CommittableWithLineage<>(flushes, checkpointId, 0)));
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    super.snapshotState(context);
    state = state.at(now());
    stored.update(List.of(state));
    if (sweep != null) {
      sweep.checkpointStarted(context.getCheckpointId());
    }
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    if (sweep != null) {
      sweep.checkpointCompleted(checkpointId);
    }
  }

  @Override
  public void close() throws Exception {
    try (OrphanSweep open = sweep) {
      super.close();
    }
  }

  // The runtime context has a method for this in Flink 2.1, but not in 2.3.
  private boolean hasCheckpoints() {
    Environment task = getContainingTask().getEnvironment();
    return task.getJobType() == JobType.STREAMING
        && new CheckpointConfig(task.getJobConfiguration()).isCheckpointingEnabled();
  }

  private long now() {
    return hasCheckpoints() ? System.currentTimeMillis() : graphMillis;
  }
}
