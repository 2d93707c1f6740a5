package dev.thaw.flink.source.internal.history;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.flink.common.internal.WorkspaceOptions;
import dev.thaw.flink.source.internal.changelog.Handover;
import dev.thaw.internal.data.vector.Cursor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Emits one part after another. A fetcher thread reads them, so checkpoints never wait for storage.
 * The state counts emitted rows only: rows that are still queued are read again after a restore.
 */
final class PartReader implements SourceReader<RowData, Part> {
  private static final int QUEUED_BATCHES = 4;

  /** What the fetcher thread hands over, in the order of the parts. */
  private sealed interface Fetched {}

  private record Rows(List<RowData> rows) implements Fetched {}

  private record PartDone() implements Fetched {}

  private record Failed(Throwable cause) implements Fetched {}

  private final PartSource source;
  private final SourceReaderContext context;
  private final long fingerprint;
  private final ExecutorService fetcher;
  private final Handover<Fetched> handover =
      new Handover<>(new ArrayBlockingQueue<>(QUEUED_BATCHES));
  private final Deque<Part> parts = new ArrayDeque<>();
  private Iterator<RowData> rows = Collections.emptyIterator();
  private boolean noMoreParts;
  // The rows of the first part that this reader has emitted, beyond those in the part's state.
  private long emitted;
  // Used by the fetcher thread only.
  private @Nullable Function<Part, Cursor<List<RowData>>> opener;

  PartReader(PartSource source, SourceReaderContext context) {
    this.source = source;
    this.context = context;
    this.fingerprint = source.read().fingerprint();
    this.fetcher =
        Executors.newSingleThreadExecutor(
            work -> {
              Thread thread = new Thread(work, "Thaw history reader of " + source.loader());
              thread.setDaemon(true);
              return thread;
            });
  }

  @Override
  public void start() {
    requestPartIfIdle();
  }

  private void requestPartIfIdle() {
    if (parts.isEmpty() && !noMoreParts) {
      context.sendSplitRequest();
    }
  }

  @Override
  public void addSplits(List<Part> more) {
    parts.addAll(more);
    more.forEach(part -> fetcher.execute(() -> fetch(part)));
  }

  private void fetch(Part part) {
    try {
      try (Cursor<List<RowData>> batches = open(part)) {
        long skip = part.emitted();
        for (List<RowData> batch = batches.next(); batch != null; batch = batches.next()) {
          int skipped = (int) Math.min(skip, batch.size());
          skip -= skipped;
          handover.put(new Rows(batch.subList(skipped, batch.size())));
        }
      }
      handover.put(new PartDone());
    } catch (Throwable e) {
      // Errors too, or the task would wait for this part forever.
      if (!handover.isClosed()) {
        handover.put(new Failed(e));
      }
    }
  }

  private Cursor<List<RowData>> open(Part part) {
    if (part.fingerprint() != fingerprint) {
      throw new InvalidInputException(
          "The restored state is from a read of the table's changes or metadata as of another time,"
              + " so going on would lose or repeat rows. Name the earlier read's snapshots in the"
              + " options, or start without the state.");
    }
    if (opener == null) {
      opener =
          source
              .read()
              .opener(
                  source.open(),
                  WorkspaceOptions.workspace(source.options(), context.currentParallelism()));
    }
    return opener.apply(part);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<RowData> output) {
    if (rows.hasNext()) {
      output.collect(rows.next());
      emitted++;
      return InputStatus.MORE_AVAILABLE;
    }
    Fetched next = handover.poll();
    if (next == null) {
      return noMoreParts && parts.isEmpty()
          ? InputStatus.END_OF_INPUT
          : InputStatus.NOTHING_AVAILABLE;
    } else if (next instanceof Rows batch) {
      rows = batch.rows().iterator();
    } else if (next instanceof Failed failed) {
      throw failed.cause() instanceof ThawException known
          ? FatalFailures.forFlink(known.inTable(source.loader()))
          : new IllegalStateException(
              "Table " + source.loader() + " cannot be read", failed.cause());
    } else {
      parts.remove();
      emitted = 0;
      requestPartIfIdle();
    }
    return InputStatus.MORE_AVAILABLE;
  }

  @Override
  public List<Part> snapshotState(long checkpointId) {
    List<Part> state = new ArrayList<>(parts);
    if (!state.isEmpty()) {
      state.set(0, state.get(0).advancedBy(emitted));
    }
    return state;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return handover.available();
  }

  @Override
  public void notifyNoMoreSplits() {
    noMoreParts = true;
    handover.wake();
  }

  /** Waits for the fetcher thread, which closes its files and deletes what it spilled. */
  @Override
  public void close() throws InterruptedException {
    handover.close();
    fetcher.shutdownNow();
    fetcher.awaitTermination(30, TimeUnit.SECONDS);
  }
}
