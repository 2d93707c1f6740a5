package dev.thaw.flink.source.internal.changelog;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.operation.stream.ConsumerUpdater;
import dev.thaw.internal.operation.stream.LanePositions;
import dev.thaw.internal.operation.stream.ReplayCheck;
import dev.thaw.internal.operation.stream.SchemaDrift;
import dev.thaw.internal.operation.stream.StepAligner;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/** Sends each waiting lane its next step, and all readers the table's watermark. */
final class StepAssigner {
  private final SourceSetup setup;
  private final SplitEnumeratorContext<LaneSplit> context;
  private final TableHandle table;
  private final int laneCount;
  private final @Nullable Long stepsToEnd;
  private final LanePositions board;
  private final @Nullable ConsumerUpdater keeper;
  private final @Nullable TableWatermark clock;
  private final LagMetrics lag;
  private final OrderlyStop stop;
  private final HeldReaderEvents outbox;
  private LaneEvent.EventTime eventTime = new LaneEvent.EventTime(Long.MIN_VALUE, false);
  private @Nullable ReplayCheck replay;

  StepAssigner(
      SourceSetup setup,
      SplitEnumeratorContext<LaneSplit> context,
      TableHandle table,
      int laneCount,
      @Nullable Long stepsToEnd,
      @Nullable ConsumerUpdater keeper) {
    SourceSetup.Following following = setup.following();
    this.setup = setup;
    this.context = context;
    this.table = table;
    this.laneCount = laneCount;
    this.stepsToEnd = stepsToEnd;
    this.board = new LanePositions(laneCount);
    this.keeper = keeper;
    this.clock =
        following == null || setup.watermarks() == null
            ? null
            : new TableWatermark(following.idleTimeout());
    this.stop = new OrderlyStop(following != null && following.hasCheckpoints());
    this.outbox = new HeldReaderEvents(() -> context.registeredReaders().keySet());
    this.lag = new LagMetrics(context.metricGroup().addGroup("table", table.name()));
  }

  void accept(int subtask, LaneEvent event) {
    if (event instanceof LaneEvent.Report report) {
      board.put(report.lane(), subtask);
      if (clock != null) {
        clock.report(report.lane(), report.watermark());
      }
    } else if (event instanceof LaneEvent.Checkpointed checkpoint) {
      outbox.reached(subtask, checkpoint.checkpointId());
      if (keeper != null) {
        keeper.checkpointed(checkpoint.checkpointId(), checkpoint.lanes());
      }
    }
  }

  /** A reader that has failed goes back in time, and the watermark must go back with it. */
  void forget(int subtask) {
    board.forget(subtask);
    outbox.forget(subtask);
    stop.lanesRewound();
    if (clock != null) {
      clock.restart();
      eventTime = new LaneEvent.EventTime(Long.MIN_VALUE, false);
    }
  }

  /** From now on, refuses to leave out a step that a reader may have taken before its restart. */
  void checkReplay(Set<String> gapsAtStart) {
    replay = new ReplayCheck(setup.route(), table.metadata(), gapsAtStart);
  }

  void checkpointStarted(long checkpointId) {
    outbox.checkpointStarted(checkpointId);
    stop.checkpointStarted(checkpointId, board.isAtRest());
  }

  void checkpointCompleted(long checkpointId) {
    outbox.checkpointEnded(checkpointId);
    stop.checkpointCompleted(checkpointId);
    if (keeper != null) {
      keeper.completed(checkpointId, laneCount);
    }
  }

  void checkpointAborted(long checkpointId) {
    outbox.checkpointEnded(checkpointId);
    if (keeper != null) {
      keeper.aborted(checkpointId);
    }
  }

  void measure() {
    board.slowest().ifPresent(lane -> lag.update(table.metadata(), setup.route(), lane));
  }

  void advance(boolean readersMayBeGone) {
    ConsumerUpdater pinning = readersMayBeGone ? null : keeper;
    if (pinning != null) {
      List<Lane> wanted =
          nextSteps(table.metadata(), false).stream().map(LanePositions.Entry::lane).toList();
      pinning.sync(table.metadata(), setup.route(), board, wanted);
    }
    TableMetadata metadata = table.metadata();
    if (stopsForSchema(metadata)) {
      return;
    }
    List<LanePositions.Entry> steps = nextSteps(metadata, readersMayBeGone);
    if (clock != null && !readersMayBeGone) {
      announce(clock.read(board, board.isAtRest() && steps.isEmpty()));
    }
    long slowest = board.slowest().map(Lane::steps).orElse(0L);
    for (LanePositions.Entry step : steps) {
      if ((pinning == null || pinning.allows(step.lane(), slowest))
          && context.registeredReaders().containsKey(step.subtask())) {
        send(step.subtask(), new LaneEvent.Step(step.lane()));
        board.put(step.lane(), step.subtask());
      }
    }
  }

  /** The waiting lanes that have not caught up, each set on its next step. */
  private List<LanePositions.Entry> nextSteps(TableMetadata metadata, boolean readersMayBeGone) {
    if (!readersMayBeGone && !board.isComplete()) {
      // A lane that has not reported yet may be ahead, and the others must pass where it is.
      return List.of();
    }
    Map<Long, Position> stored = keeper == null ? Map.of() : keeper.waypointsFor(board);
    StepAligner convoy =
        stepsToEnd == null
            ? StepAligner.of(setup.route(), metadata, board.lanes(), stored)
            : StepAligner.endingAfter(setup.route(), metadata, stepsToEnd);
    List<LanePositions.Entry> steps = new ArrayList<>();
    for (LanePositions.Entry waiting : board.waiting()) {
      Lane onward = convoy.onward(waiting.lane());
      if (replay != null && (keeper == null || !keeper.repeatsEarlierSteps())) {
        replay.check(metadata, waiting.lane().position(), onward == null ? null : onward.target());
      }
      if (onward != null) {
        steps.add(new LanePositions.Entry(onward, waiting.subtask()));
      }
    }
    return steps;
  }

  private boolean stopsForSchema(TableMetadata metadata) {
    InvalidInputException drift =
        SchemaDrift.between(setup.query().columns(), metadata.schema().struct());
    // An end was committed before the query was planned, and so before the change.
    if (drift != null && setup.route().endSnapshotId() == null) {
      stop.request(drift.inTable(table.name()));
    }
    stop.failIfDue();
    return stop.isRequested();
  }

  private void announce(LaneEvent.EventTime now) {
    if (!now.equals(eventTime)) {
      eventTime = now;
      context.registeredReaders().keySet().forEach(this::greet);
    }
  }

  /** Tells a reader the event time, which matters even if it has no lane. */
  void greet(int subtask) {
    if (clock != null) {
      send(subtask, eventTime);
    }
  }

  private void send(int subtask, LaneEvent event) {
    outbox.post(subtask, () -> context.sendEventToSourceReader(subtask, event));
  }

  /** Lets every reader finish, after the last message to it. */
  void dismissReaders() {
    for (int subtask : context.registeredReaders().keySet()) {
      outbox.post(subtask, () -> context.signalNoMoreSplits(subtask));
    }
  }

  /** Whether every lane is at the route's end, and a consumer has recorded that. */
  boolean hasEnded() {
    Long end = setup.route().endSnapshotId();
    return board.isComplete()
        && board.lanes().stream().allMatch(lane -> lane.hasEnded(end))
        && (keeper == null || keeper.hasRecordedEnd(end));
  }
}
