package dev.thaw.flink.source.internal.downstream;

import dev.thaw.flink.common.internal.TableWritingSink;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.flink.api.common.functions.RichFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.checkpoint.ListCheckpointed;
import org.apache.flink.streaming.api.functions.sink.PrintSink;
import org.apache.flink.streaming.api.functions.sink.legacy.PrintSinkFunction;
import org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator;
import org.apache.flink.streaming.api.operators.KeyedProcessOperator;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamFilter;
import org.apache.flink.streaming.api.operators.StreamFlatMap;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.async.AsyncWaitOperatorFactory;
import org.apache.flink.streaming.api.operators.collect.CollectSinkOperatorFactory;
import org.apache.flink.streaming.api.transformations.AbstractMultipleInputTransformation;
import org.apache.flink.streaming.api.transformations.KeyedMultipleInputTransformation;
import org.apache.flink.streaming.api.transformations.LegacySinkTransformation;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.SideOutputTransformation;
import org.apache.flink.streaming.api.transformations.SinkTransformation;
import org.apache.flink.streaming.api.transformations.SourceTransformationWrapper;
import org.apache.flink.streaming.api.transformations.TimestampsAndWatermarksTransformation;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.table.runtime.keyselector.RowDataKeySelector;
import org.apache.flink.table.runtime.operators.aggregate.GroupAggFunction;
import org.apache.flink.table.runtime.operators.bundle.KeyedMapBundleOperator;
import org.apache.flink.table.runtime.operators.process.ProcessTableOperatorFactory;
import org.apache.flink.table.runtime.operators.sink.SinkUpsertMaterializer;
import org.apache.flink.table.runtime.operators.sink.StreamRecordTimestampInserter;
import org.apache.flink.table.runtime.operators.sink.constraint.ConstraintEnforcer;
import org.jspecify.annotations.Nullable;

/**
 * Classifies one transformation of a job. For an operator that it does not recognise, it gives the
 * answer that makes the source refuse.
 */
record JobOperator(Transformation<?> transformation) {
  private static final String SQL_PRINT_SINK = "org.apache.flink.connector.print.table.";
  private static final Pattern CONNECTOR_CLASS =
      Pattern.compile("org\\.apache\\.(?!flink\\.(table|streaming\\.(api|runtime))\\.)");

  /** All of SQL's state is keyed by a row, even that of an aggregate without GROUP BY. */
  boolean hasSqlState() {
    return keySelector() instanceof RowDataKeySelector
        && (!isThaws() || isWrappedNormalizer())
        && !(factory() instanceof ProcessTableOperatorFactory);
  }

  boolean mayHaveOtherState() {
    if (hasSqlState() || isThaws() || isSink() || onlyRoutesRows()) {
      return false;
    }
    Object operator = operator();
    Object code = code();
    if (operator == null || declaresOperatorState()) {
      return true;
    } else if (keySelector() != null) {
      // Only a rich function can reach the keyed state of these operators.
      return code instanceof RichFunction
          || !(operator instanceof StreamMap
              || operator instanceof StreamFlatMap
              || operator instanceof StreamFilter);
    }
    // Flink's unkeyed operators and the writers of Apache's connectors need no earlier rows.
    return !operator.getClass().getName().startsWith("org.apache.");
  }

  /**
   * Whether it is one of Thaw's internal classes, such as a part of its sink. That has
   * transactions, and needs no earlier rows except in {@link #isWrappedNormalizer}.
   */
  boolean isThaws() {
    Object code = code();
    String name = code == null ? "" : code.getClass().getName();
    return name.startsWith("dev.thaw.flink.") && name.contains(".internal.");
  }

  /**
   * Whether it is Flink's ChangelogNormalize, as Thaw's SQL sink wraps it. It needs the earlier row
   * to notice that an update has made a row fail its filter.
   */
  boolean isWrappedNormalizer() {
    return isThaws()
        && (operator() instanceof KeyedProcessOperator
            || operator() instanceof KeyedMapBundleOperator);
  }

  /**
   * Whether it is a sink that prints or returns its rows, and so holds none from an earlier run.
   */
  @SuppressWarnings("deprecation") // DataStream.print still uses PrintSinkFunction.
  boolean onlyShowsRows() {
    Object code = code();
    return factory() instanceof CollectSinkOperatorFactory
        || code instanceof PrintSink
        || code instanceof PrintSinkFunction
        || (code != null && code.getClass().getName().startsWith(SQL_PRINT_SINK));
  }

  TableWritingSink.@Nullable Destination destination() {
    return code() instanceof TableWritingSink sink ? sink.destination() : null;
  }

  boolean replacesRows() {
    return code() instanceof TableWritingSink sink && sink.destination().replacesRows();
  }

  /** Whether it is not Thaw's, and may publish rows only after their checkpoint has completed. */
  boolean mayCommitLater() {
    if (isThaws() || onlyShowsRows()) {
      return false;
    }
    return isSink()
        ? code() instanceof SupportsCommitter || code() instanceof CheckpointListener
        : isConnectorOperator();
  }

  /** Whether a checkpoint may store rows that have reached it, but that it has not written yet. */
  boolean mayHoldRows() {
    if (isThaws() || onlyShowsRows()) {
      return false;
    }
    return isSink()
        ? code() instanceof SupportsWriterState || declaresOperatorState()
        : isConnectorOperator() || factory() instanceof AsyncWaitOperatorFactory;
  }

  @SuppressWarnings("deprecation") // Functions that implement ListCheckpointed still run.
  private boolean declaresOperatorState() {
    return code() instanceof CheckpointedFunction || code() instanceof ListCheckpointed;
  }

  /**
   * Some of Apache's connectors write and commit in operators of their own, before a dummy sink.
   */
  private boolean isConnectorOperator() {
    Object operator = operator();
    return operator != null && CONNECTOR_CLASS.matcher(operator.getClass().getName()).lookingAt();
  }

  boolean isGroupAggregate() {
    return code() instanceof GroupAggFunction;
  }

  /** The classes differ between Flink releases, but are all in one package. */
  boolean isUpsertMaterializer() {
    Object code = code();
    return code != null
        && code.getClass().getPackageName().equals(SinkUpsertMaterializer.class.getPackageName());
  }

  /** Whether it emits exactly one row for each input row. */
  boolean keepsEveryRow() {
    String description = String.valueOf(transformation.getDescription());
    return onlyRoutesRows()
        || (isThaws() && keySelector() == null)
        || code() instanceof ConstraintEnforcer
        || code() instanceof StreamRecordTimestampInserter
        || (description.contains("Calc(select=[") && !description.contains("where="));
  }

  private boolean isSink() {
    return transformation instanceof SinkTransformation
        || transformation instanceof LegacySinkTransformation;
  }

  private boolean onlyRoutesRows() {
    return transformation instanceof PartitionTransformation
        || transformation instanceof UnionTransformation
        || transformation instanceof SideOutputTransformation
        || transformation instanceof SourceTransformationWrapper
        || transformation instanceof TimestampsAndWatermarksTransformation;
  }

  private @Nullable KeySelector<?, ?> keySelector() {
    if (transformation instanceof OneInputTransformation<?, ?> one) {
      return one.getStateKeySelector();
    } else if (transformation instanceof TwoInputTransformation<?, ?, ?> two) {
      return two.getStateKeySelector1();
    } else if (transformation instanceof KeyedMultipleInputTransformation<?> many) {
      List<KeySelector<?, ?>> selectors = many.getStateKeySelectors();
      return selectors.isEmpty() ? null : selectors.get(0);
    }
    return null;
  }

  private @Nullable StreamOperatorFactory<?> factory() {
    if (transformation instanceof OneInputTransformation<?, ?> one) {
      return one.getOperatorFactory();
    } else if (transformation instanceof TwoInputTransformation<?, ?, ?> two) {
      return two.getOperatorFactory();
    } else if (transformation instanceof AbstractMultipleInputTransformation<?> many) {
      return many.getOperatorFactory();
    }
    return transformation instanceof LegacySinkTransformation<?> sink
        ? sink.getOperatorFactory()
        : null;
  }

  /** The operator, or its factory if it is only created at run time. */
  private @Nullable Object operator() {
    return factory() instanceof SimpleOperatorFactory<?> simple ? simple.getOperator() : factory();
  }

  /** The object that does the work: a sink, a function, or else the operator. */
  private @Nullable Object code() {
    if (transformation instanceof SinkTransformation<?, ?> sink) {
      return sink.getSink();
    }
    return operator() instanceof AbstractUdfStreamOperator<?, ?> wrapper
        ? wrapper.getUserFunction()
        : operator();
  }
}
