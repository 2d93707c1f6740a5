package dev.thaw.flink.source.internal.history;

import dev.thaw.catalog.TableLoader;
import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.flink.common.internal.row.ExactTimes;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.archive.Recall;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** The Flink source for a {@link SplittableRead}. Each reader asks for one part at a time. */
public record PartSource(
    TableLoader loader,
    Recall recall,
    @Nullable String tableUuid,
    SplittableRead read,
    OptionValues options)
    implements Source<RowData, Part, List<Part>>, ExactTimes.Reader {
  @Override
  public void requireExactTimes() {
    if (read instanceof ChangesRead changes) {
      changes.views().requireExactTimes();
    }
  }

  /** Opens the table, and fails if it has been replaced since the job was built. */
  TableHandle open() {
    TableHandle table = TableAccess.handle(loader.load());
    table.checkSameTable(tableUuid, table.metadata());
    return recall.in(table);
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.BOUNDED;
  }

  @Override
  public SourceReader<RowData, Part> createReader(SourceReaderContext context) {
    return new PartReader(this, context);
  }

  @Override
  public SplitEnumerator<Part, List<Part>> createEnumerator(SplitEnumeratorContext<Part> context) {
    try {
      return new Enumerator(context, read.parts(open(), context.currentParallelism()));
    } catch (ThawException e) {
      throw FatalFailures.forFlink(e.inTable(loader));
    }
  }

  @Override
  public SplitEnumerator<Part, List<Part>> restoreEnumerator(
      SplitEnumeratorContext<Part> context, List<Part> remaining) {
    return new Enumerator(context, remaining);
  }

  @Override
  public SimpleVersionedSerializer<Part> getSplitSerializer() {
    return Part.SERIALIZER;
  }

  @Override
  public SimpleVersionedSerializer<List<Part>> getEnumeratorCheckpointSerializer() {
    return Part.LIST_SERIALIZER;
  }

  private static final class Enumerator implements SplitEnumerator<Part, List<Part>> {
    private final SplitEnumeratorContext<Part> context;
    private final Queue<Part> remaining;

    Enumerator(SplitEnumeratorContext<Part> context, List<Part> parts) {
      this.context = context;
      this.remaining = new ArrayDeque<>(parts);
    }

    @Override
    public void handleSplitRequest(int subtask, @Nullable String host) {
      if (!context.registeredReaders().containsKey(subtask)) {
        // The reader has failed since it asked, and asks again when it restarts.
        return;
      } else if (remaining.isEmpty()) {
        context.signalNoMoreSplits(subtask);
      } else {
        context.assignSplit(remaining.remove(), subtask);
      }
    }

    @Override
    public void addSplitsBack(List<Part> parts, int subtask) {
      remaining.addAll(parts);
    }

    @Override
    public List<Part> snapshotState(long checkpointId) {
      return List.copyOf(remaining);
    }

    @Override
    public void start() {}

    @Override
    public void addReader(int subtask) {}

    @Override
    public void close() {}
  }
}
