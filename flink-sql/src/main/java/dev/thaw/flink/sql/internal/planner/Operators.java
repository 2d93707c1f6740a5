package dev.thaw.flink.sql.internal.planner;

import dev.thaw.flink.sql.internal.retraction.GuardedNormalize;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.operators.bundle.KeyedMapBundleOperator;
import org.apache.flink.table.runtime.operators.deduplicate.ProcTimeDeduplicateKeepLastRowFunction;
import org.apache.flink.table.runtime.operators.deduplicate.ProcTimeMiniBatchDeduplicateKeepLastRowFunction;
import org.apache.flink.table.runtime.operators.sink.StreamRecordTimestampInserter;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Recognises and replaces the operators that Flink's planner has made for a query. */
final class Operators {
  // Operators by the start of their description.
  static final Pattern SCAN = described("TableSourceScan|DataStreamToTable");
  static final Pattern CALC = described("Calc\\(");
  static final Pattern ASSIGNER = described("WatermarkAssigner|MiniBatchAssigner");
  static final Pattern FILTER = described("Calc\\(.*, where=\\[");

  private Operators() {}

  static Pattern described(String start) {
    return Pattern.compile("(?s)(\\[\\d+]:)?(" + start + ")");
  }

  static boolean is(Pattern operator, Transformation<?> step) {
    return operator
        .matcher(Objects.requireNonNullElse(step.getDescription(), step.getName()))
        .lookingAt();
  }

  static boolean isKeyed(Transformation<?> step) {
    return step instanceof OneInputTransformation<?, ?> single
        && single.getStateKeySelector() != null;
  }

  /** Whether the step passes on each row as it is. */
  static boolean keepsRows(Transformation<?> step) {
    return step instanceof PartitionTransformation<?>
        || step instanceof UnionTransformation<?>
        || operatorOf(step) instanceof StreamRecordTimestampInserter
        || is(ASSIGNER, step);
  }

  // The same functions also serve ROW_NUMBER() = 1, whose input has no deletes.
  static boolean isNormalize(Transformation<?> step) {
    Object function = functionOf(step);
    if (function instanceof ProcTimeDeduplicateKeepLastRowFunction) {
      return !Reflection.<Boolean>read(function, "inputIsInsertOnly");
    }
    return function instanceof ProcTimeMiniBatchDeduplicateKeepLastRowFunction
        && !Reflection.<Boolean>read(function, "inputInsertOnly");
  }

  static void replaceNormalize(Transformation<?> step, GuardedNormalize guard) {
    Object operator = Objects.requireNonNull(operatorOf(step));
    replace(
        step,
        functionOf(step) instanceof ProcTimeDeduplicateKeepLastRowFunction function
            ? new GuardedNormalize.RowOperator(guard, function)
            : new GuardedNormalize.BundleOperator(
                guard,
                Reflection.read(operator, "function"),
                Reflection.read(operator, "bundleTrigger")));
  }

  static @Nullable Object operatorOf(Transformation<?> step) {
    return step instanceof OneInputTransformation<?, ?> single
            && single.getOperatorFactory() instanceof SimpleOperatorFactory<?> factory
        ? factory.getOperator()
        : null;
  }

  static @Nullable Object functionOf(Transformation<?> step) {
    Object operator = operatorOf(step);
    if (operator instanceof KeyedMapBundleOperator<?, ?, ?, ?>) {
      return Reflection.read(operator, "function");
    }
    return operator instanceof AbstractUdfStreamOperator<?, ?> udf ? udf.getUserFunction() : null;
  }

  static void replace(Transformation<?> step, OneInputStreamOperator<RowData, RowData> operator) {
    replace(step, SimpleOperatorFactory.of(operator));
  }

  static void replace(Transformation<?> step, StreamOperatorFactory<RowData> factory) {
    factory.setChainingStrategy(
        ((OneInputTransformation<?, ?>) step).getOperatorFactory().getChainingStrategy());
    Reflection.write(step, "operatorFactory", factory);
  }

  /** Empty if its rows are not Flink's internal ones. */
  static List<RowType.RowField> columnsOf(Transformation<?> step) {
    return step.getOutputType() instanceof InternalTypeInfo<?> type
        ? type.toRowType().getFields()
        : List.of();
  }
}
