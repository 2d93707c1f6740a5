package dev.thaw.flink.source.internal.changelog;

import dev.thaw.flink.common.internal.WorkspaceOptions;
import dev.thaw.flink.source.internal.Handover;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.stream.LaneReader;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.row.ChangeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * One reader subtask. It emits the rows that its fetcher thread reads, and counts them per lane.
 */
final class LaneSourceReader implements SourceReader<RowData, LaneSplit> {
  /** A batch of one lane's changes. */
  private record Rows(OwnedLane owner, ChangeKind[] kinds, IntFunction<RowData> rows) {}

  /** A lane, and the part of its state that changes with every row. */
  private static final class OwnedLane {
    private Lane lane;
    private long emitted;
    private final @Nullable LaneWatermarks watermarks;

    OwnedLane(Lane lane, @Nullable LaneWatermarks watermarks) {
      this.lane = lane;
      this.emitted = lane.emitted();
      this.watermarks = watermarks;
    }
  }

  private final SourceSetup setup;
  private final SourceReaderContext context;
  private final boolean skipsRows;
  // Holds what the task must do next. Only the task may touch a lane's state.
  private final Handover<Runnable> handover;
  private final RowsPerPoll rowsPerPoll = new RowsPerPoll();
  private final long queryHash;
  private final Map<Integer, OwnedLane> lanes = new TreeMap<>();
  // A stream's lanes until the enumerator has said whether to read or drop them.
  private final List<Lane> held = new ArrayList<>();
  private boolean holdsLanes;
  private boolean started;
  private boolean mayFinish;
  private LaneEvent.@Nullable EventTime dueEventTime;
  private LaneEvent.@Nullable ReadsOn dueReadsOn;
  private @Nullable Rows batch;
  private int nextRow;
  // Used by the fetcher thread, and closed after it has ended.
  private volatile @Nullable LaneReader reader;

  /** With {@code skipsRows} it drops its lanes, and ends at the enumerator's last event. */
  LaneSourceReader(SourceSetup setup, SourceReaderContext context, boolean skipsRows) {
    this.setup = setup;
    this.context = context;
    this.skipsRows = skipsRows;
    this.holdsLanes = setup.streaming() != null;
    this.handover = new Handover<>(setup.loader());
    this.queryHash = LaneReader.hashOf(setup.query());
  }

  /**
   * Restored lanes arrive before this call, but cannot be reported until the reader is registered.
   */
  @Override
  public void start() {
    started = true;
    held.forEach(lane -> report(lane, Long.MIN_VALUE));
    lanes.values().forEach(this::begin);
  }

  @Override
  public void addSplits(List<LaneSplit> splits) {
    if (skipsRows) {
      return;
    }
    for (LaneSplit split : splits) {
      if (holdsLanes) {
        held.add(split.lane());
        if (started) {
          report(split.lane(), Long.MIN_VALUE);
        }
      } else {
        OwnedLane owned = own(split.lane());
        if (started) {
          begin(owned);
        }
      }
    }
  }

  private OwnedLane own(Lane lane) {
    WatermarkStrategy<RowData> strategy = setup.watermarks();
    OwnedLane owned =
        new OwnedLane(
            lane, strategy == null ? null : new LaneWatermarks(strategy, context.metricGroup()));
    lanes.put(lane.index(), owned);
    return owned;
  }

  private void begin(OwnedLane owned) {
    fetchIfDue(owned);
    report(owned);
  }

  private void fetchIfDue(OwnedLane owned) {
    if (owned.lane.target() != null) {
      fetch(owned, owned.lane);
    }
  }

  private void fetch(OwnedLane owned, Lane planned) {
    handover.fetch(
        () -> {
          if (reader == null) {
            Workspace workspace =
                WorkspaceOptions.workspace(setup.options(), context.currentParallelism());
            reader =
                new LaneReader(setup.open(), setup.query(), setup.tableKeyIds(), workspace)
                    .resuming(setup.widerCondition());
          }
          Lane lane = reader.withUniqueKeys(planned, setup.planner(), setup.uniqueKeyIds());
          if (!lane.equals(planned)) {
            // The step was extended to a snapshot in which a repeated key has been repaired.
            handover.put(() -> move(owned, lane));
          }
          reader.read(
              lane,
              (changes, snapshot) -> {
                Rows rows =
                    new Rows(
                        owned,
                        changes.kinds(),
                        setup.shape().over(changes, snapshot, setup.query().keyOnlyDeletes()));
                handover.put(() -> batch = rows);
              });
          handover.put(
              () -> {
                move(owned, lane.arrived());
                fetchIfDue(owned);
              });
        });
  }

  private void move(OwnedLane owned, Lane lane) {
    owned.lane = lane;
    owned.emitted = lane.emitted();
    report(owned);
  }

  private void report(OwnedLane owned) {
    report(owned.lane, owned.watermarks == null ? Long.MIN_VALUE : owned.watermarks.watermark());
  }

  private void report(Lane lane, long watermark) {
    if (setup.kind() != LaneLayout.Kind.SCAN) {
      context.sendSourceEventToCoordinator(new LaneEvent.Report(lane, watermark));
    }
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    if (event instanceof LaneEvent.Step step) {
      OwnedLane owned = lanes.get(step.lane().index());
      if (owned != null
          && owned.lane.target() == null
          && owned.lane.position().equals(step.lane().position())) {
        owned.lane = step.lane();
        fetch(owned, owned.lane);
      }
    } else if (event instanceof LaneEvent.Begin begin) {
      // Each has been reported. A second report could undo a step that is on its way here.
      held.stream()
          .filter(lane -> lane.layout().equals(begin.layout()))
          .forEach(lane -> fetchIfDue(own(lane)));
      held.clear();
      holdsLanes = false;
    } else if (event instanceof LaneEvent.EventTime time) {
      dueEventTime = time;
      handover.wake();
    }
  }

  @Override
  public InputStatus pollNext(ReaderOutput<RowData> output) {
    if (dueReadsOn != null) {
      context.sendSourceEventToCoordinator(dueReadsOn);
      dueReadsOn = null;
    }
    if (dueEventTime != null) {
      advanceTime(dueEventTime, output);
      dueEventTime = null;
    }
    if (batch != null && nextRow < batch.kinds().length) {
      emitRun(batch, output);
      return InputStatus.MORE_AVAILABLE;
    }
    batch = null;
    nextRow = 0;
    Runnable next = handover.poll();
    if (next != null) {
      next.run();
      return InputStatus.MORE_AVAILABLE;
    }
    boolean ended =
        mayFinish
            && lanes.values().stream()
                .allMatch(owned -> owned.lane.hasEnded(setup.planner().endSnapshotId()));
    return ended ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
  }

  private static void advanceTime(LaneEvent.EventTime time, ReaderOutput<RowData> output) {
    if (time.watermark() > Long.MIN_VALUE) {
      output.emitWatermark(new Watermark(time.watermark()));
    }
    if (time.idle()) {
      output.markIdle();
    } else {
      output.markActive();
    }
  }

  private void emitRun(Rows rows, ReaderOutput<RowData> output) {
    long start = System.nanoTime();
    int end = Math.min(rows.kinds().length, nextRow + rowsPerPoll.rows());
    while (nextRow < end) {
      // Both halves of an update go out in one call, so no checkpoint falls between them.
      if (rows.kinds()[nextRow] == ChangeKind.UPDATE_BEFORE) {
        emit(rows, output);
      }
      emit(rows, output);
    }
    rowsPerPoll.took(System.nanoTime() - start);
  }

  private void emit(Rows rows, ReaderOutput<RowData> output) {
    OwnedLane owned = rows.owner();
    RowData row = rows.rows().apply(nextRow++);
    if (owned.watermarks == null) {
      output.collect(row);
    } else {
      output.collect(row, owned.watermarks.observe(row));
    }
    owned.emitted++;
  }

  @Override
  public List<LaneSplit> snapshotState(long checkpointId) {
    List<Lane> now = new ArrayList<>(held);
    for (OwnedLane owned : lanes.values()) {
      now.add(
          owned.emitted == owned.lane.emitted()
              ? owned.lane
              : owned.lane.advancedTo(owned.emitted, queryHash));
    }
    if (setup.kind() != LaneLayout.Kind.SCAN) {
      context.sendSourceEventToCoordinator(new LaneEvent.Checkpointed(checkpointId, now));
      dueReadsOn = new LaneEvent.ReadsOn(checkpointId);
      handover.wake();
    }
    return now.stream().map(LaneSplit::new).toList();
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return handover.available();
  }

  @Override
  public void notifyNoMoreSplits() {
    mayFinish = true;
    handover.wake();
  }

  @Override
  public void close() throws InterruptedException {
    if (handover.close() && reader != null) {
      reader.close();
    }
  }
}
