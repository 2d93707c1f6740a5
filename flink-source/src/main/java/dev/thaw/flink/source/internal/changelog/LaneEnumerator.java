package dev.thaw.flink.source.internal.changelog;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.flink.source.internal.downstream.Downstream;
import dev.thaw.internal.operation.stream.ConsumerUpdater;
import dev.thaw.internal.operation.stream.LaneReader;
import dev.thaw.internal.operation.stream.ReadStart;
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
import org.jspecify.annotations.Nullable;

/** Creates the lanes once, and from then on answers each lane's question where to go next. */
final class LaneEnumerator implements SplitEnumerator<LaneSplit, EnumeratorState> {
  private final SourceSetup setup;
  private final Downstream downstream;
  private final SplitEnumeratorContext<LaneSplit> context;
  private final @Nullable EnumeratorState restored;
  private final List<Lane> unassigned = new ArrayList<>();
  private @Nullable LaneLayout layout;
  private @Nullable StepAssigner guide;
  private @Nullable Long endedAt;
  private @Nullable Long stepsToEnd;

  LaneEnumerator(
      SourceSetup setup,
      Downstream downstream,
      SplitEnumeratorContext<LaneSplit> context,
      @Nullable EnumeratorState restored) {
    this.setup = setup;
    this.downstream = downstream;
    this.context = context;
    this.restored = restored;
  }

  @Override
  public synchronized void start() {
    guard(
        () -> {
          TableHandle table = setup.open();
          SourceSetup.Following following = setup.following();
          ConsumerUpdater keeper =
              following == null || following.consumer() == null
                  ? null
                  : new ConsumerUpdater(
                      table,
                      following.consumer(),
                      following.consumerExpiration(),
                      // A keyed table absorbs repeated changes, which a table of appends would not.
                      setup.retracts() && downstream.writesKeyedTables());
          List<Lane> claimed = List.of();
          if (restored == null) {
            StartWithoutState start = new StartWithoutState(setup, downstream);
            List<Lane> stored = keeper == null ? List.of() : keeper.storedLanes();
            claimed = stored.isEmpty() ? newLanes(start.first(), table.metadata()) : stored;
            setup.checkResumable(claimed.get(0).layout(), table);
            unassigned.addAll(stored.isEmpty() ? claimed : start.resume(stored));
            stepsToEnd = countSteps(table.metadata(), unassigned.get(0));
          } else {
            restore(restored);
            setup.checkResumable(restored.layout(), table);
          }
          LaneLayout inUse = restored == null ? unassigned.get(0).layout() : restored.layout();
          if (keeper != null) {
            keeper.claim(claimed);
          }
          layout = inUse;
          guide = new StepAssigner(setup, context, table, inUse.laneCount(), stepsToEnd, keeper);
          if (following != null) {
            TablePoller poller = new TablePoller(table, following.maxFailures());
            long interval = following.interval().toMillis();
            context.callAsync(() -> poller.poll(), this::polled, interval, interval);
          }
        });
  }

  private List<Lane> newLanes(ReadStart start, TableMetadata metadata) {
    int count = Objects.requireNonNullElse(setup.laneCount(), context.currentParallelism());
    int lanes =
        setup.kind() == LaneLayout.Kind.SCAN ? count : Math.min(count, LaneLayout.MAX_HASHED_LANES);
    return start.lanes(
        LaneReader.layoutFor(metadata, setup.route().branch(), setup.kind(), lanes, setup.query()));
  }

  /**
   * A bounded range's readers finish one by one, so a restore cannot ask them which way they took.
   */
  private @Nullable Long countSteps(TableMetadata metadata, Lane lane) {
    if (setup.following() != null
        || setup.kind() == LaneLayout.Kind.SCAN
        || lane.layout().laneCount() == 1) {
      return null;
    }
    Lane first = lane.target() == null ? lane : lane.arrived();
    return first.steps()
        + setup.route().after(metadata, first.position(), Integer.MAX_VALUE).size();
  }

  private void restore(EnumeratorState state) {
    unassigned.addAll(state.unassigned());
    endedAt = state.endedAt();
    stepsToEnd = state.stepsToEnd();
    if (endedAt != null && !endedAt.equals(setup.route().endSnapshotId())) {
      throw new InvalidInputException(
          "The restored read was ending at snapshot "
              + endedAt
              + ", and its finished readers have dropped their positions. "
              + "To read on from there, start without the state and with 'start-snapshot-id'='"
              + endedAt
              + "'.");
    }
  }

  private synchronized void polled(Boolean succeeded, @Nullable Throwable failure) {
    if (failure != null) {
      throw failure instanceof ThawException known
          ? FatalFailures.forFlink(known)
          : new IllegalStateException("Table " + setup.loader() + " cannot be followed", failure);
    } else if (succeeded) {
      advance(StepAssigner::measure);
    }
  }

  @Override
  public synchronized void addReader(int subtask) {
    if (guide == null) {
      return;
    }
    if (mayRepeatChanges(subtask)) {
      guide.checkReplay(gapsAtStart());
    }
    List<Lane> lanes =
        unassigned.stream()
            .filter(lane -> lane.index() % context.currentParallelism() == subtask)
            .toList();
    unassigned.removeAll(lanes);
    lanes.forEach(lane -> context.assignSplit(new LaneSplit(lane), subtask));
    if (setup.following() == null) {
      // Batch readers may run one after another, so each finishes by itself.
      endedAt = setup.kind() == LaneLayout.Kind.SCAN ? null : setup.route().endSnapshotId();
      context.signalNoMoreSplits(subtask);
    } else if (endedAt != null) {
      context.signalNoMoreSplits(subtask);
    } else {
      guide.greet(subtask);
    }
  }

  /** Whether a sink may hold changes that an earlier attempt of this reader gave. */
  private boolean mayRepeatChanges(int subtask) {
    return setup.retracts()
        && downstream.keepsWritesAfterCheckpoint()
        && (restored != null
            || context
                .registeredReadersOfAttempts()
                .getOrDefault(subtask, Map.of())
                .keySet()
                .stream()
                .anyMatch(attempt -> attempt > 0));
  }

  private Set<String> gapsAtStart() {
    return restored == null ? setup.firstStart().gaps() : restored.gapsAtStart();
  }

  @Override
  public synchronized void addSplitsBack(List<LaneSplit> splits, int subtask) {
    splits.forEach(split -> unassigned.add(split.lane()));
    if (guide != null) {
      guide.forget(subtask);
    }
  }

  @Override
  public synchronized void handleSourceEvent(int subtask, SourceEvent event) {
    advance(started -> started.accept(subtask, (LaneEvent) event));
  }

  @Override
  public synchronized void notifyCheckpointComplete(long checkpointId) {
    advance(started -> started.checkpointCompleted(checkpointId));
  }

  @Override
  public synchronized void notifyCheckpointAborted(long checkpointId) {
    advance(started -> started.checkpointAborted(checkpointId));
  }

  private void advance(Consumer<StepAssigner> news) {
    StepAssigner started = guide;
    if (started == null) {
      return;
    }
    guard(
        () -> {
          news.accept(started);
          boolean readersMayBeGone = endedAt != null || setup.following() == null;
          started.advance(readersMayBeGone);
          // A stream's readers finish together, so that none is gone while events are still sent to
          // all.
          if (!readersMayBeGone && started.hasEnded()) {
            endedAt = setup.route().endSnapshotId();
            started.dismissReaders();
          }
        });
  }

  private void guard(Runnable work) {
    try {
      work.run();
    } catch (ThawException e) {
      guide = null;
      throw FatalFailures.forFlink(e.inTable(setup.loader()));
    }
  }

  @Override
  public void handleSplitRequest(int subtask, @Nullable String host) {}

  @Override
  public synchronized EnumeratorState snapshotState(long checkpointId) {
    if (guide != null) {
      guide.checkpointStarted(checkpointId);
    }
    return new EnumeratorState(
        requireNonNull(layout, "The source did not start"),
        List.copyOf(unassigned),
        endedAt,
        stepsToEnd,
        gapsAtStart());
  }

  /**
   * Flink calls this from another thread. The lock lets a consumer's last commit complete first.
   */
  @Override
  public synchronized void close() {
    guide = null;
  }
}
