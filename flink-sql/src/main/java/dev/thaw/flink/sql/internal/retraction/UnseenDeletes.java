package dev.thaw.flink.sql.internal.retraction;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.internal.write.merge.MergeRules;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.operators.KeyedProcessOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.factories.DynamicTableFactory.Context;
import org.apache.flink.table.runtime.context.ExecutionContext;
import org.apache.flink.table.runtime.operators.bundle.KeyedMapBundleOperator;
import org.apache.flink.table.runtime.operators.bundle.MapBundleFunction;
import org.apache.flink.table.runtime.operators.bundle.trigger.BundleTrigger;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Wraps Flink's ChangelogNormalize, which drops the delete of a key that the job has not seen, so
 * that such a delete reaches the table. For a table that merges, it also applies {@link
 * MergedDeletes} and {@link InputOrder}, and keeps Flink from skipping changes within a mini-batch.
 */
public final class UnseenDeletes implements Serializable {
  private static final long serialVersionUID = 1L;

  private StoredRows table;

  // Whether the operator's deletes reach only this table, so that they may be changed.
  private boolean passed;
  // Whether some table that the operator feeds takes deletes, and whether some table merges.
  private boolean needsDeletes;
  private boolean needsEveryChange;
  private final @Nullable MergedDeletes merged;
  private final Map<String, InputOrder> orders = new HashMap<>();
  // False if the job has started without state on a table that has rows.
  private transient boolean hasSeenAll;

  /** The last two are null unless the table merges changes. */
  public UnseenDeletes(
      StoredRows table, @Nullable MergeRules rules, @Nullable MergedDeletes merged) {
    this.table = table;
    this.needsDeletes = rules == null || !rules.ignoresDeletes();
    this.needsEveryChange = rules != null;
    this.merged = merged;
  }

  /** For an operator that must emit just what Flink's would. */
  public static UnseenDeletes unchanged(StoredRows table) {
    UnseenDeletes deletes = new UnseenDeletes(table, null, null);
    deletes.needsDeletes = false;
    return deletes;
  }

  public void check(InputOrder order) {
    orders.merge(order.name(), order, InputOrder::stricter);
    needsEveryChange = true;
  }

  /** For an operator whose deletes reach only this table. Call it before the job is sent. */
  public void pass() {
    passed = true;
  }

  /** The instance that an earlier sink of the same job has put into this operator, if any. */
  public static @Nullable UnseenDeletes in(@Nullable Object operator) {
    if (operator instanceof RowOperator rows) {
      return rows.deletes;
    }
    return operator instanceof BundleOperator bundles ? bundles.deletes : null;
  }

  /** Records another table that the operator feeds. The job is refused if any of them has rows. */
  public void alsoFeeds(StoredRows other, @Nullable MergeRules rules) {
    needsEveryChange |= rules != null;
    if ((rules == null || !rules.ignoresDeletes()) && !(needsDeletes && table.hadRows())) {
      table = other;
      needsDeletes = true;
    }
  }

  private void start(StateInitializationContext context) {
    if (passed && merged != null && merged.correctsAll()) {
      orders.values().removeIf(InputOrder::isDirect);
    }
    orders.values().forEach(order -> order.open(context.getKeyedStateStore()));
    hasSeenAll = context.getRestoredCheckpointId().isPresent() || !table.hadRows();
    if (!passed && !hasSeenAll && needsDeletes) {
      throw FatalFailures.forFlink(
          new InvalidInputException(
                  "It has rows, but the job starts without state, and Flink would drop the deletes"
                      + " of those rows from this query's input of upserts. Restore the earlier"
                      + " job's checkpoint or savepoint, or empty the table and read the input from"
                      + " its start. A plain INSERT … SELECT that is alone in its job needs"
                      + " neither.")
              .inTable(table.tableName()));
    }
  }

  private void normalize(
      RowData key,
      RowData row,
      Collector<RowData> out,
      ThrowingConsumer<Collector<RowData>, Exception> flink)
      throws Exception {
    for (InputOrder order : orders.values()) {
      if (order.skips(row)) {
        return;
      }
    }
    if (RowDataUtil.isAccumulateMsg(row)) {
      for (InputOrder order : orders.values()) {
        order.add(row);
      }
      flink.accept(out);
      return;
    }
    List<RowData> deleted = new ArrayList<>(1);
    flink.accept(new ListCollector<>(deleted));
    boolean changes = passed && row.getRowKind() == RowKind.DELETE;
    List<RowData> emitted = changes ? deletesFor(key, row, deleted) : deleted;
    boolean corrected =
        changes
            && merged != null
            && (deleted.isEmpty() ? !emitted.isEmpty() : merged.corrects(row, deleted.get(0)));
    for (InputOrder order : orders.values()) {
      order.delete(row, corrected);
    }
    emitted.forEach(out::collect);
  }

  /** {@code flinks} has Flink's copy of the key's last row, or is empty. */
  private List<RowData> deletesFor(RowData key, RowData delete, List<RowData> flinks) {
    if (!flinks.isEmpty()) {
      return merged == null ? flinks : merged.ofSeenKey(delete, flinks.get(0));
    }
    return merged == null
            || merged.passesUnseen(delete, key.getArity(), hasSeenAll || !needsDeletes, table)
        ? List.of(delete)
        : List.of();
  }

  /** Takes the place of the operator that runs this function. */
  public static final class RowOperator extends KeyedProcessOperator<RowData, RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final UnseenDeletes deletes;

    public RowOperator(
        UnseenDeletes deletes, KeyedProcessFunction<RowData, RowData, RowData> flink) {
      super(
          new KeyedProcessFunction<>() {
            @Override
            public void open(OpenContext context) throws Exception {
              flink.setRuntimeContext(getRuntimeContext());
              flink.open(context);
            }

            @Override
            public void processElement(RowData row, Context context, Collector<RowData> out)
                throws Exception {
              deletes.normalize(
                  context.getCurrentKey(), row, out, to -> flink.processElement(row, context, to));
            }

            @Override
            public void close() throws Exception {
              flink.close();
            }
          });
      this.deletes = deletes;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
      super.initializeState(context);
      deletes.start(context);
    }
  }

  /** The same for a job with mini-batches. */
  public static final class BundleOperator
      extends KeyedMapBundleOperator<RowData, RowData, RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final UnseenDeletes deletes;

    public BundleOperator(
        UnseenDeletes deletes,
        MapBundleFunction<RowData, RowData, RowData, RowData> flink,
        BundleTrigger<RowData> trigger) {
      super(
          new MapBundleFunction<>() {
            @Override
            public void open(ExecutionContext context) throws Exception {
              flink.open(context);
            }

            @Override
            public RowData addInput(@Nullable RowData last, RowData row) throws Exception {
              return flink.addInput(last, row);
            }

            @Override
            public void finishBundle(Map<RowData, RowData> bundle, Collector<RowData> out)
                throws Exception {
              for (Map.Entry<RowData, RowData> last : bundle.entrySet()) {
                deletes.normalize(
                    last.getKey(),
                    last.getValue(),
                    out,
                    to -> flink.finishBundle(Map.ofEntries(last), to));
              }
            }

            @Override
            public void close() throws Exception {
              flink.close();
            }
          },
          trigger);
      this.deletes = deletes;
    }

    @Override
    public void processElement(StreamRecord<RowData> element) throws Exception {
      super.processElement(element);
      if (deletes.needsEveryChange) {
        finishBundle();
      }
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
      super.initializeState(context);
      deletes.start(context);
    }
  }
}
