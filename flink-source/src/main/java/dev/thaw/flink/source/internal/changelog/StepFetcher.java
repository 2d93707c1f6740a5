package dev.thaw.flink.source.internal.changelog;

import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.stream.LaneReader;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.row.ChangeKind;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Reads one step after another on its own thread, so that checkpoints never wait for storage or a
 * sort.
 */
final class StepFetcher implements AutoCloseable {
  /** What the thread passes to the reader. */
  sealed interface Fetched {}

  record Rows(int laneIndex, ChangeKind[] kinds, IntFunction<RowData> rows) implements Fetched {}

  /** The step was extended to a snapshot in which a repeated key has been repaired. */
  record StepExtended(Lane lane) implements Fetched {}

  record StepDone(int laneIndex) implements Fetched {}

  record Failed(Throwable cause) implements Fetched {}

  private final SourceSetup setup;
  private final Workspace workspace;
  private final Handover<Fetched> handover;
  private final ExecutorService thread;
  private volatile @Nullable LaneReader reader;

  StepFetcher(SourceSetup setup, Workspace workspace, Handover<Fetched> handover) {
    this.setup = setup;
    this.workspace = workspace;
    this.handover = handover;
    this.thread =
        Executors.newSingleThreadExecutor(
            work -> {
              Thread created = new Thread(work, "Thaw reader of " + setup.loader());
              created.setDaemon(true);
              return created;
            });
  }

  void fetch(Lane lane) {
    thread.execute(
        () -> {
          try {
            read(lane);
            handover.put(new StepDone(lane.index()));
          } catch (Throwable e) {
            // Errors too, or the lane would stall without any failure.
            if (!handover.isClosed()) {
              handover.put(new Failed(e));
            }
          }
        });
  }

  private void read(Lane planned) {
    if (reader == null) {
      reader =
          new LaneReader(
              setup.open(), setup.query(), setup.tableKeyIds(), workspace, setup.rowCacheBytes());
    }
    Lane lane = reader.withUniqueKeys(planned, setup.planner(), setup.uniqueKeyIds());
    if (!lane.equals(planned)) {
      handover.put(new StepExtended(lane));
    }
    reader.read(
        lane,
        (changes, snapshot) ->
            handover.put(
                new Rows(lane.index(), changes.kinds(), setup.shape().over(changes, snapshot))));
  }

  @Override
  public void close() {
    handover.close();
    thread.shutdownNow();
    try {
      LaneReader used = thread.awaitTermination(30, TimeUnit.SECONDS) ? reader : null;
      if (used != null) {
        used.close();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
