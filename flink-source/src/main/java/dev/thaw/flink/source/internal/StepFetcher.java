package dev.thaw.flink.source.internal;

import dev.thaw.internal.lane.Lane;
import dev.thaw.internal.sort.Workspace;
import dev.thaw.internal.stream.LaneReader;
import dev.thaw.row.ChangeKind;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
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
  private static final int QUEUED_BATCHES = 4;

  /** What the thread hands over. */
  sealed interface Fetched {}

  record Rows(int laneIndex, ChangeKind[] kinds, IntFunction<RowData> rows) implements Fetched {}

  record StepDone(int laneIndex) implements Fetched {}

  record Failed(Throwable cause) implements Fetched {}

  private final SourceSetup setup;
  private final Workspace workspace;
  private final BlockingQueue<Fetched> fetched = new ArrayBlockingQueue<>(QUEUED_BATCHES);
  private final ExecutorService thread;
  private volatile CompletableFuture<Void> available = new CompletableFuture<>();
  private volatile boolean closed;
  private volatile @Nullable LaneReader reader;

  StepFetcher(SourceSetup setup, Workspace workspace) {
    this.setup = setup;
    this.workspace = workspace;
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
            put(new StepDone(lane.index()));
          } catch (Throwable e) {
            // An error too: otherwise the lane would stall in silence.
            if (!closed) {
              put(new Failed(e));
            }
          }
        });
  }

  private void read(Lane lane) {
    if (reader == null) {
      reader =
          new LaneReader(
              setup.open(),
              setup.query(),
              setup.tableKeyIds(),
              workspace,
              setup.options().get(RowCacheOption.SIZE).getBytes());
    }
    reader.read(
        lane,
        (changes, snapshot) ->
            put(new Rows(lane.index(), changes.kinds(), setup.shape().over(changes, snapshot))));
  }

  private void put(Fetched next) {
    try {
      // A library may have swallowed the interrupt, so the flag is looked at too.
      while (!closed && !fetched.offer(next, 1, TimeUnit.SECONDS)) {
        wake();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
    if (closed) {
      throw new CancellationException();
    }
    wake();
  }

  /** Returns null if nothing is ready, and {@link #available} then says when to ask again. */
  @Nullable Fetched poll() {
    Fetched next = fetched.poll();
    if (next == null && available.isDone()) {
      available = new CompletableFuture<>();
      // What came in just before that has completed the old future.
      next = fetched.poll();
    }
    return next;
  }

  CompletableFuture<Void> available() {
    return available;
  }

  void wake() {
    available.complete(null);
  }

  @Override
  public void close() {
    closed = true;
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
