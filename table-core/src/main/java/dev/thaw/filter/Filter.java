package dev.thaw.filter;

import dev.thaw.error.InvalidInputException;
import java.util.Collection;
import java.util.List;

/**
 * A condition on rows, with SQL's logic: a comparison with a null column is neither true nor false,
 * and neither is its negation. Floating-point values compare as in Java: NaN equals nothing and
 * -0.0 equals 0.0.
 *
 * <p>Columns are named as in {@link dev.thaw.schema.Schema#field}, and values are those of {@link
 * dev.thaw.row.Row}.
 */
public sealed interface Filter {

  /**
   * How a column is tested. {@code IN} takes any number of values, {@code IS_NULL} none, and the
   * others one.
   */
  enum Operator {
    IN,
    LESS,
    LESS_OR_EQUAL,
    GREATER,
    GREATER_OR_EQUAL,
    STARTS_WITH,
    IS_NULL
  }

  /** All of the filters hold. */
  record And(List<Filter> filters) implements Filter {
    public And {
      filters = List.copyOf(filters);
    }
  }

  /** At least one of the filters holds. */
  record Or(List<Filter> filters) implements Filter {
    public Or {
      filters = List.copyOf(filters);
    }
  }

  /** The filter is false. */
  record Not(Filter filter) implements Filter {}

  /** A test of one column. */
  record Comparison(String column, Operator operator, List<Object> values) implements Filter {
    public Comparison {
      values = List.copyOf(values);
      if (operator != Operator.IN && values.size() != (operator == Operator.IS_NULL ? 0 : 1)) {
        throw new InvalidInputException(operator + " does not take " + values.size() + " values.");
      }
    }
  }

  /** Every row. */
  static Filter all() {
    return new And(List.of());
  }

  /** The value must not be null: see {@link #isNull}. */
  static Filter equal(String column, Object value) {
    return in(column, List.of(value));
  }

  /** No value may be null. An empty collection matches no row. */
  static Filter in(String column, Collection<?> values) {
    return new Comparison(column, Operator.IN, List.copyOf(values));
  }

  static Filter less(String column, Object value) {
    return new Comparison(column, Operator.LESS, List.of(value));
  }

  static Filter lessOrEqual(String column, Object value) {
    return new Comparison(column, Operator.LESS_OR_EQUAL, List.of(value));
  }

  static Filter greater(String column, Object value) {
    return new Comparison(column, Operator.GREATER, List.of(value));
  }

  static Filter greaterOrEqual(String column, Object value) {
    return new Comparison(column, Operator.GREATER_OR_EQUAL, List.of(value));
  }

  static Filter startsWith(String column, String prefix) {
    return new Comparison(column, Operator.STARTS_WITH, List.of(prefix));
  }

  static Filter isNull(String column) {
    return new Comparison(column, Operator.IS_NULL, List.of());
  }

  default Filter and(Filter other) {
    return new And(List.of(this, other));
  }

  default Filter or(Filter other) {
    return new Or(List.of(this, other));
  }

  default Filter negate() {
    return new Not(this);
  }
}
