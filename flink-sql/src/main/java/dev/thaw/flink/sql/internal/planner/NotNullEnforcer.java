package dev.thaw.flink.sql.internal.planner;

import dev.thaw.schema.Schema;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.operators.sink.StreamRecordTimestampInserter;
import org.apache.flink.table.runtime.operators.sink.constraint.ConstraintEnforcer;
import org.apache.flink.table.types.logical.RowType;

/**
 * The planner puts a null check before every sink. Its error names no table, and it refuses or
 * drops a delete that holds only the key. The sink makes the same check without these faults.
 */
public final class NotNullEnforcer {
  private NotNullEnforcer() {}

  /** Whether the enforcer does nothing that the sink would not. */
  public static boolean isRedundant(Schema schema, RowType declared, ReadableConfig config) {
    return config.get(ExecutionConfigOptions.TABLE_EXEC_SINK_NOT_NULL_ENFORCER)
            == ExecutionConfigOptions.NotNullEnforcer.ERROR
        && config.get(ExecutionConfigOptions.TABLE_EXEC_SINK_TYPE_LENGTH_ENFORCER)
            == ExecutionConfigOptions.TypeLengthEnforcer.IGNORE
        && config.get(ExecutionConfigOptions.TABLE_EXEC_SINK_NESTED_CONSTRAINT_ENFORCER)
            == ExecutionConfigOptions.NestedEnforcer.IGNORE
        && declared.getFields().stream()
            .allMatch(
                column ->
                    column.getType().isNullable() || schema.field(column.getName()).required());
  }

  /** A compiled plan has enforcer settings of its own, which a sink cannot see. */
  public static boolean mayBeFromCompiledPlan(ProviderContext context, ReadableConfig config) {
    return Planner.runsCompiledPlan()
        || context.generateUid("probe").isPresent()
        || config.get(ExecutionConfigOptions.TABLE_EXEC_UID_GENERATION)
            == ExecutionConfigOptions.UidGeneration.DISABLED;
  }

  /** The enforcer's input, if the enforcer comes last. */
  public static DataStream<RowData> skip(DataStream<RowData> input) {
    // The sink has no use for the timestamps of records.
    Transformation<RowData> last =
        skip(StreamRecordTimestampInserter.class, input.getTransformation());
    Transformation<RowData> rows = skip(ConstraintEnforcer.class, last);
    return rows.equals(last) ? input : new DataStream<>(input.getExecutionEnvironment(), rows);
  }

  @SuppressWarnings("unchecked") // Both operators pass their rows on as they are.
  private static Transformation<RowData> skip(Class<?> operator, Transformation<RowData> step) {
    return operator.isInstance(Operators.operatorOf(step))
        ? (Transformation<RowData>) step.getInputs().get(0)
        : step;
  }
}
