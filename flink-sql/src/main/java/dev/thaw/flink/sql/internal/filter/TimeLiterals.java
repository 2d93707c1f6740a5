package dev.thaw.flink.sql.internal.filter;

import java.time.LocalTime;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;

/**
 * Works around Flink 2.1, which gives each TIME literal in a pushed filter the type TIME(0), and
 * then drops its fraction when the source returns the filter.
 */
public final class TimeLiterals {
  private TimeLiterals() {}

  /** Returns the condition with such literals typed as TIME(3), so that they keep their value. */
  public static ResolvedExpression keepFractions(ResolvedExpression expression) {
    if (expression instanceof CallExpression call) {
      return call.replaceArgs(
          call.getResolvedChildren().stream().map(TimeLiterals::keepFractions).toList(),
          call.getOutputDataType());
    } else if (expression instanceof ValueLiteralExpression literal
        && literal.getValueAs(Object.class).orElse(null) instanceof LocalTime time
        && !time.equals(time.withNano(0))) {
      return new ValueLiteralExpression(time, DataTypes.TIME(3).notNull());
    }
    return expression;
  }
}
