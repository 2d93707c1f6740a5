package dev.thaw.flink.sql.internal.planner;

import dev.thaw.flink.sql.internal.retraction.GuardedNormalize;
import dev.thaw.flink.sql.internal.retraction.InputOrder;
import dev.thaw.flink.sql.internal.retraction.StoredRows;
import dev.thaw.flink.sql.internal.retraction.UnseenDeletes;
import dev.thaw.internal.write.merge.MergeRules;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Finds each ChangelogNormalize that supplies a table's sequence values, and puts an {@link
 * InputOrder} into it. That operator assumes that a key's last arrival is its newest change.
 */
final class LateChanges {
  private static final Pattern CALC = Operators.described("(Async|Python)?Calc\\(");
  private static final Pattern AGGREGATE =
      Operators.described("(Local|Global|Incremental|Python)?GroupAggregate\\(");
  private static final Pattern JOIN = Operators.described("(Multi)?Join\\(");
  // The rows of these start with the columns of their first input.
  private static final Pattern WIDENER =
      Operators.described(
          "((Temporal|Lookup)Join|(Async|Python)?Correlate|Rank|(Sort)?Limit|OverAggregate)\\(");
  private static final Pattern FILTERING_NORMALIZE =
      Operators.described("ChangelogNormalize\\(.*, condition=\\[");
  private static final Pattern NULL_CHECK = Operators.described("ConstraintEnforcer");

  private final MergeRules rules;
  private final Supplier<StoredRows> table;
  private final Duration stateTtl;
  private final BiConsumer<Transformation<?>, Runnable> unlessShared;

  /**
   * @param unlessShared runs a change to a step, if its rows turn out to reach only this table
   */
  LateChanges(
      MergeRules rules,
      Supplier<StoredRows> table,
      ReadableConfig session,
      BiConsumer<Transformation<?>, Runnable> unlessShared) {
    this.unlessShared = unlessShared;
    this.rules = rules;
    this.table = table;
    this.stateTtl = session.get(ExecutionConfigOptions.IDLE_STATE_RETENTION);
  }

  /**
   * Walks from the sink towards the sources.
   *
   * @param direct whether each change gets from here to the table, as the same kind of change
   */
  void guard(Transformation<?> step, ColumnOrigins columns, boolean direct) {
    GuardedNormalize wrapped = GuardedNormalize.in(Operators.operatorOf(step));
    List<Transformation<?>> inputs = step.getInputs();
    if (wrapped != null || Operators.isNormalize(step)) {
      guardNormalize(step, wrapped, columns, direct && !Operators.is(FILTERING_NORMALIZE, step));
    } else if (Operators.is(CALC, step)) {
      guard(
          inputs.get(0), columns.beforeCalc(step), direct && !Operators.is(Operators.FILTER, step));
    } else if (Operators.is(AGGREGATE, step)) {
      guard(inputs.get(0), columns.beforeAggregate(step), false);
    } else if (Operators.is(JOIN, step) || Operators.is(WIDENER, step)) {
      int first = 0;
      for (Transformation<?> input : Operators.is(JOIN, step) ? inputs : inputs.subList(0, 1)) {
        int end = first + Operators.columnsOf(input).size();
        guard(input, columns.beforeJoin(first, end), false);
        first = end;
      }
    } else if (Operators.keepsRows(step) || Operators.is(NULL_CHECK, step)) {
      inputs.forEach(input -> guard(input, columns, direct));
    }
  }

  private void guardNormalize(
      Transformation<?> step,
      @Nullable GuardedNormalize wrapped,
      ColumnOrigins columns,
      boolean direct) {
    List<InputOrder.Sequence> sequences = columns.sequencesOf(rules);
    if (sequences.isEmpty()) {
      return;
    }
    StoredRows stored = table.get();
    GuardedNormalize guard =
        wrapped == null ? new GuardedNormalize(UnseenDeletes.unchanged(stored), true) : wrapped;
    if (wrapped == null) {
      Operators.replaceNormalize(step, guard);
    }
    RowType type = new RowType(Operators.columnsOf(step));
    for (InputOrder.Sequence sequence : sequences) {
      InputOrder order =
          new InputOrder(type, sequence, columns.keyBeyond(step), direct, stored, stateTtl);
      guard.check(order);
      if (!sequence.computed() && columns.narrow(rules).skipsLateChanges()) {
        unlessShared.accept(step, order::skipLateChanges);
      }
    }
  }
}
