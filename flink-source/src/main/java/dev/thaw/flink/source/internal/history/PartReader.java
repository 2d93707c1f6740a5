package dev.thaw.flink.source.internal.history;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.flink.common.internal.WorkspaceOptions;
import dev.thaw.internal.data.vector.Cursor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Emits one part after another, and counts the rows of the one under way. */
final class PartReader implements SourceReader<RowData, Part> {
  private final PartSource source;
  private final SourceReaderContext context;
  private final long fingerprint;
  private final Deque<Part> parts = new ArrayDeque<>();
  private CompletableFuture<Void> available = new CompletableFuture<>();
  private boolean noMoreParts;
  private @Nullable Function<Part, Cursor<List<RowData>>> opener;
  private @Nullable Cursor<List<RowData>> batches;
  private Iterator<RowData> rows = Collections.emptyIterator();
  private long passed;

  PartReader(PartSource source, SourceReaderContext context) {
    this.source = source;
    this.context = context;
    this.fingerprint = source.read().fingerprint();
  }

  @Override
  public void start() {
    if (parts.isEmpty()) {
      context.sendSplitRequest();
    }
  }

  @Override
  public InputStatus pollNext(ReaderOutput<RowData> output) {
    Part part = parts.peek();
    if (part == null) {
      available = available.isDone() ? new CompletableFuture<>() : available;
      return noMoreParts ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
    } else if (rows.hasNext()) {
      RowData row = rows.next();
      if (passed++ >= part.emitted()) {
        output.collect(row);
      }
      return InputStatus.MORE_AVAILABLE;
    }
    try {
      fetch(part);
    } catch (ThawException e) {
      throw FatalFailures.forFlink(e.inTable(source.loader()));
    }
    return InputStatus.MORE_AVAILABLE;
  }

  private void fetch(Part part) {
    if (part.fingerprint() != fingerprint) {
      throw new InvalidInputException(
          "The stored position is in the middle of its changes or metadata as of another time, and"
              + " would lose or repeat rows here. Name the former snapshots in the options, or"
              + " start without the state.");
    }
    if (opener == null) {
      opener =
          source
              .read()
              .opener(
                  source.open(),
                  WorkspaceOptions.workspace(source.options(), context.currentParallelism()));
    }
    if (batches == null) {
      batches = opener.apply(part);
    }
    List<RowData> batch = batches.next();
    if (batch != null) {
      rows = batch.iterator();
      return;
    }
    close();
    passed = 0;
    parts.remove();
    if (parts.isEmpty() && !noMoreParts) {
      context.sendSplitRequest();
    }
  }

  @Override
  public List<Part> snapshotState(long checkpointId) {
    List<Part> state = new ArrayList<>(parts);
    if (!state.isEmpty() && passed > state.get(0).emitted()) {
      state.set(0, state.get(0).withEmitted(passed));
    }
    return state;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return available;
  }

  @Override
  public void addSplits(List<Part> more) {
    parts.addAll(more);
    available.complete(null);
  }

  @Override
  public void notifyNoMoreSplits() {
    noMoreParts = true;
    available.complete(null);
  }

  @Override
  public void close() {
    if (batches != null) {
      batches.close();
      batches = null;
    }
  }
}
