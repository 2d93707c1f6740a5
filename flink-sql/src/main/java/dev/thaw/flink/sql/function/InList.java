package dev.thaw.flink.sql.function;

import dev.thaw.flink.sql.internal.list.LiteralList;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.ArgumentTypeStrategy;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.NullType;
import org.jspecify.annotations.Nullable;

/**
 * The SQL function {@code inlist(x, '1, 2, 3')}, which means {@code x IN (1, 2, 3)}. Flink's
 * planner needs minutes for an {@code IN} with thousands of literals, but plans this call at once.
 * Thaw's tables skip files for it as they do for {@code IN}. Register it under a name without an
 * underscore, because Flink does not push down a call to a function whose name has one.
 */
public final class InList extends ScalarFunction implements SpecializedFunction {
  private static final long serialVersionUID = 1L;

  // Flink uses one instance for all calls whose fields are equal, so the list must be a field.
  private final String list;
  private final LogicalType type;
  private transient @Nullable Set<Object> values;

  public InList() {
    this("", new NullType());
  }

  private InList(String list, LogicalType type) {
    this.list = list;
    this.type = type;
  }

  @Override
  public UserDefinedFunction specialize(SpecializedContext context) {
    CallContext call = context.getCallContext();
    return new InList(
        call.getArgumentValue(1, String.class).orElseThrow(),
        call.getArgumentDataTypes().get(0).getLogicalType());
  }

  public @Nullable Boolean eval(@Nullable Object value, StringData sameList) {
    if (value == null) {
      return null;
    } else if (values == null) {
      values = LiteralList.parse(list, type);
    }
    return values.contains(LiteralList.comparable(value));
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    ArgumentTypeStrategy text =
        InputTypeStrategies.explicit(DataTypes.STRING().bridgedTo(StringData.class));
    return TypeInference.newBuilder()
        .inputTypeStrategy(InputTypeStrategies.sequence(InputTypeStrategies.ANY, text))
        .outputTypeStrategy(InList::resultOf)
        .build();
  }

  /** Parses the list while the statement is planned, so that an invalid list starts no job. */
  private static Optional<DataType> resultOf(CallContext call) {
    if (!call.isArgumentLiteral(1) || call.isArgumentNull(1)) {
      return call.fail(true, "The list must be a string literal, such as '1, 2, 3'.");
    }
    LogicalType tested = call.getArgumentDataTypes().get(0).getLogicalType();
    call.getArgumentValue(1, String.class).ifPresent(list -> LiteralList.parse(list, tested));
    return Optional.of(DataTypes.BOOLEAN());
  }
}
