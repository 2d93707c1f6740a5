package dev.thaw.flink.source.internal.changelog;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.StorageException;
import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.flink.source.internal.downstream.Downstream;
import dev.thaw.internal.operation.stream.ConsumerJob;
import dev.thaw.internal.operation.stream.LaneReader;
import dev.thaw.internal.operation.stream.ReadStart;
import dev.thaw.internal.operation.stream.StepScheduler;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates the lanes at the first start and assigns them to readers. From then on it polls the
 * table, and passes every event on to a {@link StepAssigner}.
 *
 * <p>A stream that is restored with more readers than lanes is divided anew once the readers have
 * reported their lanes. Until then none reads, so no row is on its way when its key changes
 * readers.
 */
final class LaneEnumerator implements SplitEnumerator<LaneSplit, EnumeratorState> {
  private static final Logger LOG = LoggerFactory.getLogger(LaneEnumerator.class);

  private final SourceSetup setup;
  private final Downstream downstream;
  private final @Nullable ConsumerJob consumerJob;
  private final SplitEnumeratorContext<LaneSplit> context;
  private final @Nullable EnumeratorState restored;
  private final List<Lane> unassigned = new ArrayList<>();
  private @Nullable LaneLayout layout;
  private @Nullable StepAssigner assigner;
  private @Nullable Long endedAt;
  private @Nullable Long stepsToEnd;
  private boolean awaitsDivision;
  private int failedPolls;

  LaneEnumerator(
      LaneSource source,
      SplitEnumeratorContext<LaneSplit> context,
      @Nullable EnumeratorState restored) {
    this.setup = source.setup();
    this.downstream = requireNonNull(source.downstream().get());
    this.consumerJob = source.consumerJob(context.metricGroup());
    this.context = context;
    this.restored = restored;
  }

  @Override
  public synchronized void start() {
    guard(() -> start(setup.open()));
  }

  private void start(TableHandle table) {
    StepScheduler scheduler = new StepScheduler(table, setup.planner(), consumerJob);
    List<Lane> firstLanes = List.of();
    if (restored == null) {
      firstLanes = startWithoutState(table, scheduler.storedLanes());
    } else {
      restore(restored);
      setup.checkResumable(restored.layout(), table);
    }
    scheduler.start(firstLanes, stepsToEnd);
    layout = restored == null ? unassigned.get(0).layout() : restored.layout();
    assigner = new StepAssigner(setup, context, scheduler);

    MetricGroup metrics = context.metricGroup().addGroup("table", table.name());
    metrics.gauge("lagSnapshots", () -> scheduler.lag().snapshots());
    metrics.gauge("lagSeconds", () -> scheduler.lag().secondsAt(System.currentTimeMillis()));
    metrics.gauge("finishedSnapshotId", scheduler::finishedSnapshotId);
    SourceSetup.Streaming streaming = setup.streaming();
    if (streaming != null) {

      long interval = streaming.interval().toMillis();
      context.callAsync(
          () -> poll(table, streaming.maxFailures()), this::polled, interval, interval);
    }
  }

  /** Creates the lanes, and returns the position that a consumer has before any row is read. */
  private List<Lane> startWithoutState(TableHandle table, List<Lane> stored) {
    StartWithoutState start = new StartWithoutState(setup, downstream);
    List<Lane> lanes = stored.isEmpty() ? newLanes(start.first(), table.metadata()) : stored;
    setup.checkResumable(lanes.get(0).layout(), table);
    unassigned.addAll(
        stored.isEmpty()
            ? lanes
            : StepScheduler.divided(start.resume(stored), laneCount(), setup.query()));
    if (setup.streaming() == null && setup.kind() != LaneLayout.Kind.SCAN && lanes.size() > 1) {
      stepsToEnd = setup.planner().stepsToEnd(table.metadata(), lanes.get(0));
    }
    return lanes;
  }

  private List<Lane> newLanes(ReadStart start, TableMetadata metadata) {
    return start.lanes(
        LaneReader.layoutFor(
            metadata, setup.planner().branch(), setup.kind(), laneCount(), setup.query()));
  }

  private int laneCount() {
    int count = Objects.requireNonNullElse(setup.laneCount(), context.currentParallelism());
    return setup.kind() == LaneLayout.Kind.SCAN
        ? count
        : Math.min(count, LaneLayout.MAX_HASHED_LANES);
  }

  private void restore(EnumeratorState state) {
    unassigned.addAll(state.unassigned());
    endedAt = state.endedAt();
    stepsToEnd = state.stepsToEnd();
    if (endedAt != null && !endedAt.equals(setup.planner().endSnapshotId())) {
      throw new InvalidInputException(
          ("The restored read was ending at snapshot %s, and its finished readers have"
                  + " dropped their positions. To continue from there, start without the state and"
                  + " with 'start-snapshot-id'='%s'.")
              .formatted(endedAt, endedAt));
    }
    SourceSetup.Streaming streaming = setup.streaming();
    if (streaming != null && endedAt == null && laneCount() > state.layout().laneCount()) {
      // An unaligned checkpoint holds rows that are on their way. Only if the parallelism has
      // changed does RescaleGuard show that this is not one.
      awaitsDivision =
          !(setup.retracts() && streaming.hasUnalignedCheckpoints())
              || (state.readers() != null && state.readers() != context.currentParallelism());
      if (!awaitsDivision) {
        LOG.warn(
            "The stream of table {} keeps its {} lanes. With unaligned checkpoints it gets more"
                + " only from a savepoint of this release, restored at another parallelism.",
            setup.loader(),
            state.layout().laneCount());
      }
    }
  }

  private void divideIfAllHaveReported(StepAssigner started) {
    List<Lane> lanes = started.scheduler().divide(laneCount(), setup.query());
    if (lanes == null) {
      return;
    }
    awaitsDivision = false;
    if (!lanes.get(0).layout().equals(layout)) {
      layout = lanes.get(0).layout();
      unassigned.addAll(lanes);
    }
    for (int subtask : context.registeredReaders().keySet()) {
      started.post(subtask, () -> assignLanes(subtask));
    }
  }

  private void assignLanes(int subtask) {
    List<Lane> lanes =
        unassigned.stream()
            .filter(lane -> lane.index() % context.currentParallelism() == subtask)
            .toList();
    unassigned.removeAll(lanes);
    lanes.forEach(lane -> context.assignSplit(new LaneSplit(lane), subtask));
    if (setup.streaming() != null && !awaitsDivision) {
      context.sendEventToSourceReader(subtask, new LaneEvent.Begin(requireNonNull(layout)));
    }
  }

  /** Runs on Flink's worker thread. Returns whether the table's metadata is fresh. */
  private boolean poll(TableHandle table, int maxFailures) {
    try {
      table.refresh();
      failedPolls = 0;
      return true;
    } catch (StorageException e) {
      if (maxFailures >= 0 && ++failedPolls > maxFailures) {
        throw e;
      }
      LOG.warn("Cannot look for new commits of table {}; trying again", table.name(), e);
      return false;
    }
  }

  private synchronized void polled(Boolean succeeded, @Nullable Throwable failure) {
    if (failure != null) {
      throw FatalFailures.ofRead(setup.loader(), failure);
    } else if (succeeded) {
      advance(started -> started.scheduler().measureLag());
    }
  }

  @Override
  public synchronized void addReader(int subtask) {
    if (assigner == null) {
      return;
    }
    if (mayRepeatChanges(subtask)) {
      assigner.scheduler().checkReplay(gapsAtStart());
    }
    assignLanes(subtask);
    if (setup.streaming() == null) {
      // In batch mode readers may run one after another, so each must finish without the others.
      endedAt = setup.kind() == LaneLayout.Kind.SCAN ? null : setup.planner().endSnapshotId();
      context.signalNoMoreSplits(subtask);
    } else if (endedAt != null) {
      context.signalNoMoreSplits(subtask);
    } else {
      assigner.sendEventTime(subtask);
    }
  }

  /** Whether a sink may hold changes that an earlier attempt of this reader emitted. */
  private boolean mayRepeatChanges(int subtask) {
    Set<Integer> attempts =
        context.registeredReadersOfAttempts().getOrDefault(subtask, Map.of()).keySet();
    return setup.retracts()
        && downstream.keepsWritesAfterCheckpoint()
        && (restored != null || attempts.stream().anyMatch(attempt -> attempt > 0));
  }

  private Set<String> gapsAtStart() {
    return restored == null ? setup.firstStart().gaps() : restored.gapsAtStart();
  }

  @Override
  public synchronized void addSplitsBack(List<LaneSplit> splits, int subtask) {
    // Lanes of another layout have been divided since they were assigned.
    splits.stream()
        .map(LaneSplit::lane)
        .filter(lane -> lane.layout().equals(layout))
        .forEach(unassigned::add);
    if (assigner != null) {
      assigner.forget(subtask);
    }
  }

  @Override
  public synchronized void handleSourceEvent(int subtask, SourceEvent event) {
    advance(started -> started.accept(subtask, (LaneEvent) event, requireNonNull(layout)));
  }

  @Override
  public synchronized void notifyCheckpointComplete(long checkpointId) {
    advance(started -> started.checkpointCompleted(checkpointId));
  }

  @Override
  public synchronized void notifyCheckpointAborted(long checkpointId) {
    advance(started -> started.checkpointAborted(checkpointId));
  }

  private void advance(Consumer<StepAssigner> event) {
    StepAssigner started = assigner;
    if (started == null) {
      return;
    }
    guard(
        () -> {
          event.accept(started);
          if (awaitsDivision) {
            divideIfAllHaveReported(started);
          }
          boolean readersMayBeGone = endedAt != null || setup.streaming() == null;
          started.advance(readersMayBeGone);
          // All readers finish together, since an event to a finished one would fail the job.
          if (!readersMayBeGone && started.scheduler().hasEnded()) {
            endedAt = setup.planner().endSnapshotId();
            started.finishReaders();
          }
        });
  }

  private void guard(Runnable work) {
    try {
      work.run();
    } catch (ThawException e) {
      assigner = null;
      throw FatalFailures.forFlink(e.inTable(setup.loader()));
    }
  }

  @Override
  public void handleSplitRequest(int subtask, @Nullable String host) {}

  @Override
  public synchronized EnumeratorState snapshotState(long checkpointId) {
    if (assigner != null) {
      // A failure here fails the checkpoint. If it lasts, the next poll fails the job.
      assigner.checkpointStarted(checkpointId);
    }
    return new EnumeratorState(
        requireNonNull(layout, "The source did not start"),
        List.copyOf(unassigned),
        endedAt,
        stepsToEnd,
        gapsAtStart(),
        awaitsDivision
            ? requireNonNull(restored).readers()
            : Long.valueOf(context.currentParallelism()));
  }

  /**
   * Flink calls this from another thread. The lock makes it wait for a consumer's running commit.
   */
  @Override
  public synchronized void close() {
    assigner = null;
  }
}
