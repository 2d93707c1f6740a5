package dev.thaw.flink.sql.internal.planner;

import static dev.thaw.flink.sql.internal.planner.Operators.ASSIGNER;
import static dev.thaw.flink.sql.internal.planner.Operators.CALC;
import static dev.thaw.flink.sql.internal.planner.Operators.FILTER;
import static dev.thaw.flink.sql.internal.planner.Operators.SCAN;
import static dev.thaw.flink.sql.internal.planner.Operators.functionOf;
import static dev.thaw.flink.sql.internal.planner.Operators.is;
import static dev.thaw.flink.sql.internal.planner.Operators.isKeyed;
import static dev.thaw.flink.sql.internal.planner.Operators.isNormalize;
import static dev.thaw.flink.sql.internal.planner.Operators.operatorOf;
import static dev.thaw.flink.sql.internal.planner.Operators.replace;
import static dev.thaw.flink.sql.internal.planner.Operators.replaceNormalize;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.flink.common.internal.JobObserver;
import dev.thaw.flink.sql.internal.retraction.GuardedNormalize;
import dev.thaw.flink.sql.internal.retraction.KeyChanges;
import dev.thaw.flink.sql.internal.retraction.Materializer;
import dev.thaw.flink.sql.internal.retraction.SourceColumns;
import dev.thaw.flink.sql.internal.retraction.StoredRows;
import dev.thaw.flink.sql.internal.retraction.UnseenDeletes;
import dev.thaw.internal.write.merge.MergeRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.SourceTransformationWrapper;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.operators.CodeGenOperatorFactory;
import org.apache.flink.table.runtime.operators.join.temporal.TemporalRowTimeJoinOperator;
import org.apache.flink.table.runtime.operators.misc.DropUpdateBeforeFunction;
import org.apache.flink.table.runtime.operators.sink.SinkUpsertMaterializer;
import org.apache.flink.table.runtime.operators.sink.constraint.ConstraintEnforcer;
import org.jspecify.annotations.Nullable;

/**
 * Replaces the three operators by which Flink loses deletes on their way to a keyed table:
 * DropUpdateBefore, SinkUpsertMaterializer and ChangelogNormalize. No changelog mode that a sink
 * can ask for avoids all three.
 *
 * <p>Each is replaced in place, and the first Calc after a keyed source is wrapped. Flink derives
 * the ids of operators without a uid from the shape of the job, so adding or removing one would
 * make earlier savepoints unusable.
 */
public final class UpdatingInput {
  private final Supplier<StoredRows> table;
  private final boolean sinkChecksNulls;
  private final @Nullable MergeRules rules;
  // Changes to steps, which are right only if the step's rows reach no other table.
  private final List<Map.Entry<Transformation<?>, Runnable>> ifUnshared = new ArrayList<>();

  private UpdatingInput(
      Supplier<StoredRows> table, boolean sinkChecksNulls, @Nullable MergeRules rules) {
    this.rules = rules;
    this.table = table;
    this.sinkChecksNulls = sinkChecksNulls;
  }

  /**
   * Goes through the operators that feed a sink, and returns the stream that the sink must read.
   *
   * @param sinkChecksNulls whether Flink's check for nulls may be left to the sink
   * @param takesKeyOnlyDeletes whether a delete passes that check with nulls outside its key
   * @param rules null unless the table merges changes
   */
  public static DataStream<RowData> keepDeletes(
      DataStream<RowData> input,
      ReadableConfig session,
      Supplier<StoredRows> table,
      boolean sinkChecksNulls,
      boolean takesKeyOnlyDeletes,
      @Nullable MergeRules rules,
      ColumnOrigins columns) {
    try {
      Transformation<RowData> last = input.getTransformation();
      keepKeyChanges(last, session);
      UpdatingInput walk = new UpdatingInput(table, sinkChecksNulls, rules);
      walk.walkUpstream(last, takesKeyOnlyDeletes, columns);
      if (rules != null && !rules.ignoresDeletes()) {
        new LateChanges(rules, table, session, walk::unlessShared).guard(last, columns, true);
      }
      return walk.ifUnshared.isEmpty()
          ? input
          : JobObserver.attach(input, job -> walk.changeUnshared(last, job));

    } catch (LinkageError | ClassCastException e) {
      throw Planner.unknown(e);
    }
  }

  private void unlessShared(Transformation<?> step, Runnable change) {
    ifUnshared.add(Map.entry(step, change));
  }

  /** Another query of the job may share an operator, and must get the rows that Flink gives. */
  private void changeUnshared(Transformation<?> last, List<Transformation<?>> job) {
    for (Map.Entry<Transformation<?>, Runnable> change : ifUnshared) {
      Transformation<?> step = change.getKey();
      List<Transformation<?>> readers = readersOf(step, job);
      while (readers.size() == 1 && !step.equals(last)) {
        step = readers.get(0);
        readers = readersOf(step, job);
      }
      if (readers.size() == 1) {
        change.getValue().run();
      }
    }
  }

  private static List<Transformation<?>> readersOf(
      Transformation<?> step, List<Transformation<?>> job) {
    return job.stream().filter(reader -> reader.getInputs().contains(step)).distinct().toList();
  }

  private static void keepKeyChanges(Transformation<?> last, ReadableConfig session) {
    List<Transformation<?>> steps = last.getTransitivePredecessors();
    for (Transformation<?> step : steps) {
      AbstractStreamOperatorFactory<RowData> calc = firstCalc(step);
      boolean dropsOldRows = functionOf(step) instanceof DropUpdateBeforeFunction;
      if ((dropsOldRows || calc != null) && !SourceKeys.neverChange(step)) {

        SourceColumns columns =
            SourceKeys.of(step.getInputs().get(0), OptimizerStep.scansOf(session));
        // Without a key each -U becomes a delete, which would erase that row's version in the join.
        if (columns.hasKey()
            || (dropsOldRows && steps.stream().noneMatch(join -> joinsVersionsOf(join, step)))) {
          replace(step, new KeyChanges.Factory(columns, calc));
        }
      }
    }
  }

  /** The step's operator, if it is a Calc that gets a source's rows as they are. */
  @SuppressWarnings("unchecked") // A Calc gives RowData.
  private static @Nullable AbstractStreamOperatorFactory<RowData> firstCalc(
      Transformation<?> step) {
    return step instanceof OneInputTransformation<?, ?> single
            && single.getOperatorFactory() instanceof CodeGenOperatorFactory<?> calc
            && is(CALC, step)
            && givesSourceRows(step.getInputs().get(0))
        ? (AbstractStreamOperatorFactory<RowData>) calc
        : null;
  }

  private static boolean givesSourceRows(Transformation<?> step) {
    if (step.getInputs().isEmpty() || is(SCAN, step)) {
      return true;
    }
    return (step instanceof SourceTransformationWrapper<?>
            || step instanceof PartitionTransformation<?>
            || is(ASSIGNER, step))
        && givesSourceRows(step.getInputs().get(0));
  }

  /** Whether a step is a temporal join on event time whose versioned table comes from another. */
  private static boolean joinsVersionsOf(Transformation<?> step, Transformation<?> earlier) {
    return step instanceof TwoInputTransformation<?, ?, ?> join
        && join.getOperatorFactory() instanceof SimpleOperatorFactory<?> factory
        && factory.getOperator() instanceof TemporalRowTimeJoinOperator
        && join.getInput2().getTransitivePredecessors().contains(earlier);
  }

  /**
   * Walks from the sink towards the sources, up to the first operator that combines rows.
   *
   * @param passesDeletes whether a delete with only its key gets from here to the table
   */
  private void walkUpstream(Transformation<?> step, boolean passesDeletes, ColumnOrigins columns) {
    Object operator = operatorOf(step);
    ColumnOrigins earlierColumns = columns;
    GuardedNormalize shared = GuardedNormalize.in(operator);
    boolean passes = passesDeletes;
    if (rules != null && isMaterializer(step, operator)) {
      throw MergingInput.stalePlan();
    } else if (rules != null
        && (shared != null || isNormalize(step))
        && columns.narrow(rules).needsOldRows()) {
      // A sum must get exactly the rows that this job has added to it, which is what Flink gives.
      return;
    } else if (operator instanceof SinkUpsertMaterializer) {
      replaceMaterializer(step, operator);
    } else if (isNormalize(step)) {
      UnseenDeletes deletes =
          new UnseenDeletes(
              table.get(), rules, rules == null ? null : columns.deletesOf(step, rules));
      replaceNormalize(step, new GuardedNormalize(deletes, rules != null));
      if (passesDeletes) {
        unlessShared(step, deletes::pass);
      }
      return;
    } else if (shared != null) {
      shared.alsoFeeds(table.get(), rules);
      return;
    } else if (isKeyed(step)) {
      refuseOtherMaterializer(step, operator);
      return;
    } else if (operator instanceof ConstraintEnforcer) {
      if (sinkChecksNulls) {
        replace(step, new StreamMap<RowData, RowData>(row -> row));
      }
    } else if (step instanceof OneInputTransformation<?, ?>) {
      boolean keepsRows = Operators.keepsRows(step);
      passes &= keepsRows || (is(CALC, step) && !is(FILTER, step));
      if (rules != null && !keepsRows) {
        earlierColumns = is(CALC, step) ? columns.beforeCalc(step) : columns.beforeUnknown();
      }
    } else if (!Operators.keepsRows(step)) {
      return;
    }
    for (Transformation<?> earlier : step.getInputs()) {
      walkUpstream(earlier, passes, earlierColumns);
    }
  }

  private void replaceMaterializer(Transformation<?> step, Object flink) {
    int[] identity =
        Objects.requireNonNullElse(Reflection.read(flink, "inputUpsertKey"), new int[0]);
    Materializer.Input input =
        new Materializer.Input(
            Reflection.read(flink, "serializer"),
            identity,
            Reflection.read(
                flink,
                identity.length == 0 ? "generatedRecordEqualiser" : "generatedUpsertKeyEqualiser"),
            Reflection.read(flink, "ttlConfig"));
    List<Transformation<?>> earlier = step.getInputs().get(0).getTransitivePredecessors();
    boolean inOrder = earlier.stream().noneMatch(UpdatingInput::mayReorder);
    boolean normalized = earlier.stream().anyMatch(Operators::isNormalize);
    replace(step, new Materializer(input, inOrder, normalized, table.get()));
  }

  private static boolean mayReorder(Transformation<?> step) {
    return step.getInputs().size() > 1 ? !(step instanceof UnionTransformation<?>) : isKeyed(step);
  }

  private static boolean isMaterializer(Transformation<?> step, @Nullable Object operator) {
    return isKeyed(step)
        && operator != null
        && operator.getClass().getPackage().equals(SinkUpsertMaterializer.class.getPackage());
  }

  private static void refuseOtherMaterializer(Transformation<?> step, @Nullable Object operator) {
    if (operator != null && isMaterializer(step, operator)) {
      throw new UnsupportedFeatureException(
          "Flink has planned "
              + operator.getClass().getSimpleName()
              + ", which drops the deletes of rows that an earlier job wrote. Write ON CONFLICT DO"
              + " DEDUPLICATE where Flink asks for that clause, and leave"
              + " 'table.exec.sink.upsert-materialize-strategy.type' at LEGACY.");
    }
  }
}
