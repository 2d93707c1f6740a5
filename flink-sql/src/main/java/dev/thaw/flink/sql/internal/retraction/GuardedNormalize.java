package dev.thaw.flink.sql.internal.retraction;

import dev.thaw.internal.write.merge.MergeRules;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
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
import org.apache.flink.util.Collector;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Wraps Flink's ChangelogNormalize. Each change passes the {@link InputOrder} checks of the tables
 * that the operator feeds, and each delete passes {@link UnseenDeletes}. For a table that merges,
 * it also keeps Flink from skipping changes within a mini-batch.
 */
public final class GuardedNormalize implements Serializable {
  private static final long serialVersionUID = 1L;

  private final UnseenDeletes deletes;
  private final Map<String, InputOrder> orders = new HashMap<>();
  // Whether some table that the operator feeds merges changes.
  private boolean needsEveryChange;

  public GuardedNormalize(UnseenDeletes deletes, boolean merges) {
    this.deletes = deletes;
    this.needsEveryChange = merges;
  }

  /** The instance that an earlier sink of the same job has put into this operator, if any. */
  public static @Nullable GuardedNormalize in(@Nullable Object operator) {
    if (operator instanceof RowOperator rows) {
      return rows.guard;
    }
    return operator instanceof BundleOperator bundles ? bundles.guard : null;
  }

  /** Records another table that the operator feeds. {@code rules} is null unless it merges. */
  public void alsoFeeds(StoredRows other, @Nullable MergeRules rules) {
    needsEveryChange |= rules != null;
    deletes.alsoReach(other, rules);
  }

  /** Tables that need the same check share it, and it remembers deletes as long as any does. */
  public void check(InputOrder order) {
    orders.merge(
        order.name(),
        order,
        BinaryOperator.maxBy(Comparator.comparing(InputOrder::deletesRetention)));
    needsEveryChange = true;
  }

  private void start(StateInitializationContext context) {
    if (deletes.areAllCorrected()) {
      orders.values().removeIf(InputOrder::isDirect);
    }
    orders.values().forEach(order -> order.open(context.getKeyedStateStore()));
    deletes.start(context.getRestoredCheckpointId().isPresent());
  }

  private void normalize(
      RowData key,
      RowData row,
      Collector<RowData> out,
      ThrowingConsumer<Collector<RowData>, Exception> flink)
      throws Exception {
    List<InputOrder.Arrival> arrivals = new ArrayList<>(orders.size());
    for (InputOrder order : orders.values()) {
      InputOrder.Arrival arrival = order.arrivalOf(row);
      if (arrival.isSkipped()) {
        return;
      }
      arrivals.add(arrival);
    }
    if (RowDataUtil.isAccumulateMsg(row)) {
      for (InputOrder.Arrival arrival : arrivals) {
        arrival.add();
      }
      flink.accept(out);
      return;
    }
    List<RowData> flinks = new ArrayList<>(1);
    flink.accept(new ListCollector<>(flinks));
    UnseenDeletes.Outcome outcome = deletes.of(key, row, flinks);
    for (InputOrder.Arrival arrival : arrivals) {
      arrival.delete(outcome.corrected());
    }
    outcome.rows().forEach(out::collect);
  }

  /** Takes the place of the operator that runs this function. */
  public static final class RowOperator extends KeyedProcessOperator<RowData, RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final GuardedNormalize guard;

    public RowOperator(
        GuardedNormalize guard, KeyedProcessFunction<RowData, RowData, RowData> flink) {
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
              guard.normalize(
                  context.getCurrentKey(), row, out, to -> flink.processElement(row, context, to));
            }

            @Override
            public void close() throws Exception {
              flink.close();
            }
          });
      this.guard = guard;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
      super.initializeState(context);
      guard.start(context);
    }
  }

  /** The same for a job with mini-batches. */
  public static final class BundleOperator
      extends KeyedMapBundleOperator<RowData, RowData, RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final GuardedNormalize guard;

    public BundleOperator(
        GuardedNormalize guard,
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
                guard.normalize(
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
      this.guard = guard;
    }

    @Override
    public void processElement(StreamRecord<RowData> element) throws Exception {
      super.processElement(element);
      if (guard.needsEveryChange) {
        finishBundle();
      }
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
      super.initializeState(context);
      guard.start(context);
    }
  }
}
