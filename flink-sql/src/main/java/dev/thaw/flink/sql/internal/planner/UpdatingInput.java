package dev.thaw.flink.sql.internal.planner;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.flink.common.internal.JobObserver;
import dev.thaw.flink.sql.internal.retraction.KeyChanges;
import dev.thaw.flink.sql.internal.retraction.Materializer;
import dev.thaw.flink.sql.internal.retraction.SourceColumns;
import dev.thaw.flink.sql.internal.retraction.StoredRows;
import dev.thaw.flink.sql.internal.retraction.UnseenDeletes;
import dev.thaw.internal.write.merge.MergeRules;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.SourceTransformationWrapper;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.operators.CodeGenOperatorFactory;
import org.apache.flink.table.runtime.operators.bundle.KeyedMapBundleOperator;
import org.apache.flink.table.runtime.operators.deduplicate.ProcTimeDeduplicateKeepLastRowFunction;
import org.apache.flink.table.runtime.operators.deduplicate.ProcTimeMiniBatchDeduplicateKeepLastRowFunction;
import org.apache.flink.table.runtime.operators.join.temporal.TemporalRowTimeJoinOperator;
import org.apache.flink.table.runtime.operators.misc.DropUpdateBeforeFunction;
import org.apache.flink.table.runtime.operators.sink.SinkUpsertMaterializer;
import org.apache.flink.table.runtime.operators.sink.StreamRecordTimestampInserter;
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
  // Operators by the start of their description.
  private static final Pattern SCAN = described("TableSourceScan|DataStreamToTable");
  private static final Pattern CALC = described("Calc\\(");
  private static final Pattern ASSIGNER = described("WatermarkAssigner|MiniBatchAssigner");
  private static final Pattern FILTER = described("Calc\\(.*, where=\\[");

  private final Supplier<StoredRows> table;
  private final boolean sinkChecksNulls;
  private final @Nullable MergeRules rules;
  // The ChangelogNormalize steps from which a delete with only its key gets to the table.
  private final Map<Transformation<?>, UnseenDeletes> passable = new HashMap<>();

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
      return walk.passable.isEmpty()
          ? input
          : JobObserver.attach(input, job -> walk.passDeletesUnlessShared(last, job));

    } catch (LinkageError | ClassCastException e) {
      throw Planner.unknown(e);
    }
  }

  /**
   * Another query of the job may share an operator, and must not get deletes of rows that it never
   * saw.
   */
  private void passDeletesUnlessShared(Transformation<?> last, List<Transformation<?>> job) {
    passable.forEach(
        (normalize, deletes) -> {
          Transformation<?> step = normalize;
          while (!step.equals(last)) {
            List<Transformation<?>> readers = readersOf(step, job);
            if (readers.size() != 1) {
              return;
            }
            step = readers.get(0);
          }
          if (readersOf(last, job).size() == 1) {
            deletes.pass();
          }
        });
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
    if (step.getInputs().isEmpty() || isScan(step)) {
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
    UnseenDeletes shared = UnseenDeletes.in(operator);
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
      replaceNormalize(step, deletes);
      if (passesDeletes) {
        passable.put(step, deletes);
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
      boolean keepsRows = operator instanceof StreamRecordTimestampInserter || is(ASSIGNER, step);
      passes &= keepsRows || (is(CALC, step) && !is(FILTER, step));
      if (rules != null && !keepsRows) {
        earlierColumns = is(CALC, step) ? columns.beforeCalc(step) : columns.beforeUnknown();
      }
    } else if (!(step instanceof PartitionTransformation<?>
        || step instanceof UnionTransformation<?>)) {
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
    boolean normalized = earlier.stream().anyMatch(UpdatingInput::isNormalize);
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

  // The same functions also serve ROW_NUMBER() = 1, whose input has no deletes.
  private static boolean isNormalize(Transformation<?> step) {
    Object function = functionOf(step);
    if (function instanceof ProcTimeDeduplicateKeepLastRowFunction) {
      return !Reflection.<Boolean>read(function, "inputIsInsertOnly");
    }
    return function instanceof ProcTimeMiniBatchDeduplicateKeepLastRowFunction
        && !Reflection.<Boolean>read(function, "inputInsertOnly");
  }

  private static void replaceNormalize(Transformation<?> step, UnseenDeletes deletes) {
    Object operator = Objects.requireNonNull(operatorOf(step));
    replace(
        step,
        functionOf(step) instanceof ProcTimeDeduplicateKeepLastRowFunction function
            ? new UnseenDeletes.RowOperator(deletes, function)
            : new UnseenDeletes.BundleOperator(
                deletes,
                Reflection.read(operator, "function"),
                Reflection.read(operator, "bundleTrigger")));
  }

  static boolean isScan(Transformation<?> step) {
    return is(SCAN, step);
  }

  private static boolean isKeyed(Transformation<?> step) {
    return step instanceof OneInputTransformation<?, ?> single
        && single.getStateKeySelector() != null;
  }

  private static Pattern described(String start) {
    return Pattern.compile("(?s)(\\[\\d+]:)?(" + start + ")");
  }

  private static boolean is(Pattern operator, Transformation<?> step) {
    return operator
        .matcher(Objects.requireNonNullElse(step.getDescription(), step.getName()))
        .lookingAt();
  }

  static @Nullable Object operatorOf(Transformation<?> step) {
    return step instanceof OneInputTransformation<?, ?> single
            && single.getOperatorFactory() instanceof SimpleOperatorFactory<?> factory
        ? factory.getOperator()
        : null;
  }

  private static @Nullable Object functionOf(Transformation<?> step) {
    Object operator = operatorOf(step);
    if (operator instanceof KeyedMapBundleOperator<?, ?, ?, ?>) {
      return Reflection.read(operator, "function");
    }
    return operator instanceof AbstractUdfStreamOperator<?, ?> udf ? udf.getUserFunction() : null;
  }

  private static void replace(
      Transformation<?> step, OneInputStreamOperator<RowData, RowData> operator) {
    replace(step, SimpleOperatorFactory.of(operator));
  }

  private static void replace(Transformation<?> step, StreamOperatorFactory<RowData> factory) {
    factory.setChainingStrategy(
        ((OneInputTransformation<?, ?>) step).getOperatorFactory().getChainingStrategy());
    Reflection.write(step, "operatorFactory", factory);
  }
}
