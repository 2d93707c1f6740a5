package dev.thaw.flink.sql.internal.filter;

import dev.thaw.filter.Filter;
import dev.thaw.schema.Types;
import java.math.BigDecimal;
import java.util.Optional;

/**
 * A comparison of a float or double column with a number, as a filter that passes every row that
 * Flink may pass. What Flink does depends on how its planner rewrites the condition:
 *
 * <ul>
 *   <li>Against a decimal literal, NaN is above all numbers and -0.0 is below 0.0.
 *   <li>{@code f < 1 OR f > 1} becomes a look-up in a set that tells -0.0 from 0.0, and passes NaN.
 *   <li>A literal may be rounded to a float or to a double, not always to the nearest.
 * </ul>
 *
 * @param low at or below whatever Flink takes the literal for
 * @param high at or above it
 */
record FloatComparison(String column, Number low, Number high) {
  // A decimal of so many digits becomes a double without rounding on the way.
  private static final int EXACT_DIGITS = 15;
  private static final int DOUBLE_ROUNDING_ULPS = 4;

  /** Empty unless the literal is a finite number. */
  static Optional<FloatComparison> of(TestedColumn column, Object literal) {
    if (!(literal instanceof Number number) || !Double.isFinite(number.doubleValue())) {
      return Optional.empty();
    }
    double value = number.doubleValue();
    BigDecimal written =
        number instanceof Float || number instanceof Double
            ? new BigDecimal(value)
            : new BigDecimal(number.toString());
    boolean isExact =
        written.precision() <= EXACT_DIGITS && written.compareTo(new BigDecimal(value)) == 0;
    if (column.field().type().equals(Types.FLOAT) || number instanceof Float) {
      float near = (float) value;
      return Optional.of(
          isExact && near == value
              ? new FloatComparison(column.name(), near, near)
              : new FloatComparison(column.name(), Math.nextDown(near), Math.nextUp(near)));
    }
    double margin = isExact ? 0 : DOUBLE_ROUNDING_ULPS * Math.ulp(value);
    return Optional.of(new FloatComparison(column.name(), value - margin, value + margin));
  }

  /**
   * @param alone whether every row must pass this test as it was written, with no NOT or OR around
   *     it
   */
  Filter filter(Relation relation, boolean alone) {
    boolean isPoint = low.equals(high);
    boolean isZero = low.doubleValue() == 0;
    // A negated filter passes NaN.
    return switch (relation) {
      case EQUAL -> isPoint ? relation.to(column, low) : relation.toRange(column, low, high);
      case NOT_EQUAL ->
          isPoint && !isZero ? relation.to(column, low) : Filter.isNull(column).negate();
      case GREATER ->
          isPoint && (alone || !isZero)
              ? Filter.lessOrEqual(column, low).negate()
              : filter(Relation.GREATER_OR_EQUAL, alone);
      case GREATER_OR_EQUAL -> Filter.less(column, low).negate();
      case LESS ->
          !isPoint || isZero
              ? filter(Relation.LESS_OR_EQUAL, alone)
              : alone ? relation.to(column, high) : Filter.greaterOrEqual(column, high).negate();
      case LESS_OR_EQUAL ->
          alone ? relation.to(column, high) : Filter.greater(column, high).negate();
    };
  }
}
