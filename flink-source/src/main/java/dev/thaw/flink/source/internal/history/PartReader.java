package dev.thaw.flink.source.internal.history;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.WorkspaceOptions;
import dev.thaw.flink.source.internal.Handover;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Cursor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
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

  private final PartSource source;
  private final SourceReaderContext context;
  private final Set<Long> fingerprints;
  // Holds what the task must do next, in the order of the parts.
  private final Handover<Runnable> handover;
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
    this.fingerprints = source.read().fingerprints();
    this.handover = new Handover<>(source.loader());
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
    more.forEach(part -> handover.fetch(() -> fetch(part)));
  }

  private void fetch(Part part) {
    try (Cursor<List<RowData>> batches = open(part)) {
      long skip = part.emitted();
      for (List<RowData> batch = batches.next(); batch != null; batch = batches.next()) {
        int skipped = (int) Math.min(skip, batch.size());
        skip -= skipped;
        Iterator<RowData> due = batch.listIterator(skipped);
        handover.put(() -> rows = due);
      }
    }
    handover.put(this::finishPart);
  }

  private void finishPart() {
    parts.remove();
    emitted = 0;
    requestPartIfIdle();
  }

  private Cursor<List<RowData>> open(Part part) {
    if (!fingerprints.contains(part.fingerprint())) {
      throw new InvalidInputException(
          "The restored state is from a read of the table's changes or metadata as of another time,"
              + " so going on would lose or repeat rows. Name the earlier read's snapshots in the"
              + " options, or start without the state.");
    }
    if (opener == null) {
      Workspace workspace =
          WorkspaceOptions.workspace(source.options(), context.currentParallelism());
      opener = source.read().opener(source.open(), workspace);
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
    Runnable next = handover.poll();
    if (next == null) {
      return noMoreParts && parts.isEmpty()
          ? InputStatus.END_OF_INPUT
          : InputStatus.NOTHING_AVAILABLE;
    }
    next.run();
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

  @Override
  public void close() throws InterruptedException {
    handover.close();
  }
}
