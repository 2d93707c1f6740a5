package dev.thaw.flink.source.internal.lookup;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.flink.common.internal.WorkspaceOptions;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.operation.lookup.TableLookup;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.AbstractCollection;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.IntFunction;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;
import org.jspecify.annotations.Nullable;

/** Answers Flink's probes. It is public because Flink's generated code calls it. */
public final class ThawLookupFunction extends LookupFunction {
  private static final long serialVersionUID = 1L;

  private final LookupSetup setup;
  private final boolean shuffled;
  private transient @Nullable Running running;
  private transient @Nullable RowData missed;

  private record Running(TableLookup table, Batch probe, Counter lookups, Counter hits) {}

  ThawLookupFunction(LookupSetup setup, boolean shuffled) {
    this.setup = setup;
    this.shuffled = shuffled;
  }

  @Override
  public void open(FunctionContext context) {
    FatalFailures.guard(() -> running = start(context));
  }

  private Running start(FunctionContext context) {
    TaskInfo task = context.getTaskInfo();
    TableHandle handle = setup.recall().in(TableAccess.handle(setup.loader().load()));
    Batch probe = Batch.empty(setup.plan().key());
    TableLookup table =
        new TableLookup(
            handle,
            setup.plan(),
            WorkspaceOptions.workspace(setup.options(), task.getNumberOfParallelSubtasks()),
            probe,
            shuffled ? task.getIndexOfThisSubtask() : 0,
            shuffled ? task.getNumberOfParallelSubtasks() : 1,
            System::nanoTime);
    MetricGroup metrics = context.getMetricGroup().addGroup("table", handle.name());
    metrics.gauge("lookupSnapshotId", () -> idOf(table.snapshot()));
    metrics.gauge("lastLookupRefreshDurationMs", table::lastRefreshMillis);
    metrics.gauge("lookupSlices", table::heldSlices);
    return new Running(
        table, probe, metrics.counter("lookupsCount"), metrics.counter("lookupHitsCount"));
  }

  private static long idOf(@Nullable StoredSnapshot snapshot) {
    return snapshot == null ? -1 : snapshot.id();
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Only a retry passes the same object again.
  public Collection<RowData> lookup(RowData key) {
    Running run = requireNonNull(running);
    TableLookup table = run.table();
    run.lookups().inc();
    try {
      int count = setup.keys().trySet(run.probe(), key) ? table.find(key == missed) : 0;
      if (count == 0) {
        missed = key;
        return List.of();
      }
      run.hits().inc();
      return count == 1
          ? List.of(setup.shape().over(table.firstRows(), table.snapshot()).apply(0))
          : new FoundRows(table, count);
    } catch (ThawException e) {
      throw FatalFailures.ofRead(setup.loader(), e);
    }
  }

  /** Reads a batch at a time, since the rows of one key may not fit on the heap. */
  private final class FoundRows extends AbstractCollection<RowData> {
    private final TableLookup table;
    private final int count;

    FoundRows(TableLookup table, int count) {
      this.table = table;
      this.count = count;
    }

    @Override
    public int size() {
      return count;
    }

    @Override
    public Iterator<RowData> iterator() {
      Cursor<Batch> batches = table.rows();
      return new Iterator<>() {
        private @Nullable IntFunction<RowData> rows;
        private int next;
        private int end;

        @Override
        public boolean hasNext() {
          try {
            while (next == end) {
              Batch batch = batches.next();
              if (batch == null) {
                batches.close();
                return false;
              }
              rows = setup.shape().over(batch, table.snapshot());
              next = 0;
              end = batch.size();
            }
            return true;
          } catch (ThawException e) {
            batches.close();
            throw FatalFailures.ofRead(setup.loader(), e);
          }
        }

        @Override
        public RowData next() {
          if (!hasNext()) {
            throw new NoSuchElementException();
          }
          return requireNonNull(rows).apply(next++);
        }
      };
    }
  }

  @Override
  public void close() {
    if (running != null) {
      running.table().close();
    }
  }
}
