package dev.thaw.flink.sql.internal.planner;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.FatalFailures;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Map;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * Returns a value unchanged, or fails if a number in it is too large for the column that it is
 * about to be cast to. Compiled plans name this class.
 */
public final class DecimalCheck extends ScalarFunction {
  private static final long serialVersionUID = 1L;

  private transient @Nullable String typeText;
  private transient @Nullable LogicalType type;

  public @Nullable Object eval(@Nullable Object value, String table, String column, String to) {
    if (type == null || !to.equals(typeText)) {
      type = LogicalTypeParser.parse(to, DecimalCheck.class.getClassLoader());
      typeText = to;
    }
    try {
      check(value, type, column);
    } catch (InvalidInputException e) {
      throw FatalFailures.forFlink(e.inTable(table));
    }
    return value;
  }

  private static void check(@Nullable Object value, LogicalType type, String column) {
    if (value instanceof Number number && type instanceof DecimalType decimal) {
      if (!fits(number, decimal)) {
        throw new InvalidInputException(
            "Column '"
                + column
                + "' has the type "
                + decimal.copy(true)
                + ", which cannot hold "
                + (number instanceof BigDecimal exact ? exact.toPlainString() : number)
                + ". Give it more digits with ALTER TABLE, or use TRY_CAST to store NULL.");
      }
    } else if (value instanceof Row row) {
      for (int i = 0; i < row.getArity(); i++) {
        check(row.getField(i), type.getChildren().get(i), column);
      }
    } else if (value instanceof Object[] elements) {
      for (Object element : elements) {
        check(element, type.getChildren().get(0), column);
      }
    } else if (value instanceof Map<?, ?> map) {
      // A multiset has one child type, that of its keys.
      for (int i = 0; i < type.getChildren().size(); i++) {
        for (Object part : i == 0 ? map.keySet() : map.values()) {
          check(part, type.getChildren().get(i), column);
        }
      }
    }
  }

  private static boolean fits(Number number, DecimalType type) {
    BigDecimal exact;
    if (number instanceof BigDecimal decimal) {
      exact = decimal;
    } else if (number instanceof Double || number instanceof Float) {
      if (!Double.isFinite(number.doubleValue())) {
        return false;
      }
      exact = BigDecimal.valueOf(number.doubleValue());
    } else {
      exact = BigDecimal.valueOf(number.longValue());
    }
    return exact.setScale(type.getScale(), RoundingMode.HALF_UP).precision() <= type.getPrecision();
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    return TypeInference.newBuilder().outputTypeStrategy(TypeStrategies.argument(0)).build();
  }
}
