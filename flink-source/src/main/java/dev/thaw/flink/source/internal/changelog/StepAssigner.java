package dev.thaw.flink.source.internal.changelog;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.operation.stream.StepScheduler;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import java.util.List;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/** Connects a {@link StepScheduler} to the readers: sends them their steps and the watermark. */
final class StepAssigner {
  private final SourceSetup setup;
  private final SplitEnumeratorContext<LaneSplit> context;
  private final StepScheduler scheduler;
  private final @Nullable TableWatermark watermark;
  private final OrderlyStop stop;
  private final HeldReaderEvents events;
  private LaneEvent.EventTime eventTime = LaneEvent.EventTime.NONE;

  StepAssigner(
      SourceSetup setup, SplitEnumeratorContext<LaneSplit> context, StepScheduler scheduler) {
    SourceSetup.Streaming streaming = setup.streaming();
    this.setup = setup;
    this.context = context;
    this.scheduler = scheduler;
    this.watermark =
        streaming == null || setup.watermarks() == null
            ? null
            : new TableWatermark(streaming.idleTimeout());
    this.stop = new OrderlyStop(streaming != null && streaming.hasCheckpoints());
    this.events = new HeldReaderEvents(() -> context.registeredReaders().keySet());
  }

  StepScheduler scheduler() {
    return scheduler;
  }

  /** A reader may still name lanes from before they were divided into this {@code layout}. */
  void accept(int subtask, LaneEvent event, LaneLayout layout) {
    if (event instanceof LaneEvent.Report report && report.lane().layout().equals(layout)) {
      scheduler.report(report.lane(), subtask);
      if (watermark != null) {
        watermark.report(report.lane().furthestSteps(), report.watermark());
      }
    } else if (event instanceof LaneEvent.Checkpointed checkpoint) {
      scheduler.checkpointReported(
          checkpoint.checkpointId(),
          checkpoint.lanes().stream().filter(lane -> lane.layout().equals(layout)).toList());
    } else if (event instanceof LaneEvent.ReadsOn passed) {
      events.passed(subtask, passed.checkpointId());
    }
  }

  /** A failed reader goes back to the last checkpoint, and the watermark must go back with it. */
  void forget(int subtask) {
    scheduler.forget(subtask);
    events.forget(subtask);
    stop.lanesRewound();
    if (watermark != null) {
      watermark.restart();
      eventTime = LaneEvent.EventTime.NONE;
    }
  }

  void checkpointStarted(long checkpointId) {
    scheduler.checkpointStarted(checkpointId);
    events.checkpointStarted(checkpointId);
    stop.checkpointStarted(checkpointId, scheduler.isAtRest());
  }

  void checkpointCompleted(long checkpointId) {
    stop.checkpointCompleted(checkpointId);
    scheduler.checkpointCompleted(checkpointId);
  }

  void checkpointAborted(long checkpointId) {
    events.checkpointAborted(checkpointId);
    scheduler.checkpointAborted(checkpointId);
  }

  void advance(boolean readersMayBeGone) {
    if (!readersMayBeGone) {
      scheduler.updateConsumer();
    }
    InvalidInputException conflict = scheduler.schemaConflict(setup.query().columns());
    if (conflict != null) {
      stop.request(conflict.inTable(setup.loader()));
    }
    stop.failIfDue();
    if (stop.isRequested()) {
      return;
    }
    List<StepScheduler.Assignment> steps = scheduler.nextSteps(readersMayBeGone);
    if (watermark != null && !readersMayBeGone) {
      announce(watermark.read(scheduler.completedSteps(), scheduler.isCaughtUp()));
    }
    for (StepScheduler.Assignment step : steps) {
      if (context.registeredReaders().containsKey(step.reader())) {
        send(step.reader(), new LaneEvent.Step(step.lane()));
        scheduler.report(step.lane(), step.reader());
      }
    }
  }

  private void announce(LaneEvent.EventTime now) {
    if (!now.equals(eventTime)) {
      eventTime = now;
      context.registeredReaders().keySet().forEach(this::sendEventTime);
    }
  }

  /** Even a reader without a lane needs it, or it would hold back the job's watermark. */
  void sendEventTime(int subtask) {
    if (watermark != null) {
      send(subtask, eventTime);
    }
  }

  private void send(int subtask, LaneEvent event) {
    post(subtask, () -> context.sendEventToSourceReader(subtask, event));
  }

  /** Runs what sends to a reader, in order with all other events to it, unless it fails first. */
  void post(int subtask, Runnable sending) {
    events.post(subtask, sending);
  }

  /** Lets every reader finish, after the last event to it. */
  void finishReaders() {
    for (int subtask : context.registeredReaders().keySet()) {
      events.post(subtask, () -> context.signalNoMoreSplits(subtask));
    }
  }
}
