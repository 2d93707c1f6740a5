package dev.thaw.flink.sql.internal.filter;

import dev.thaw.filter.Filter;

/** A comparison operator, with the column on its left and a value on its right. */
enum Relation {
  EQUAL,
  NOT_EQUAL,
  LESS,
  LESS_OR_EQUAL,
  GREATER,
  GREATER_OR_EQUAL;

  /** The operator that means the same when the two sides are swapped. */
  Relation mirrored() {
    return switch (this) {
      case EQUAL, NOT_EQUAL -> this;
      case LESS -> GREATER;
      case LESS_OR_EQUAL -> GREATER_OR_EQUAL;
      case GREATER -> LESS;
      case GREATER_OR_EQUAL -> LESS_OR_EQUAL;
    };
  }

  /** The operator that holds for ordinary values where this one does not. */
  Relation opposite() {
    return switch (this) {
      case EQUAL -> NOT_EQUAL;
      case NOT_EQUAL -> EQUAL;
      case LESS -> GREATER_OR_EQUAL;
      case LESS_OR_EQUAL -> GREATER;
      case GREATER -> LESS_OR_EQUAL;
      case GREATER_OR_EQUAL -> LESS;
    };
  }

  boolean needsOrder() {
    return this != EQUAL && this != NOT_EQUAL;
  }

  Filter to(String column, Object value) {
    return switch (this) {
      case EQUAL -> Filter.equal(column, value);
      case NOT_EQUAL -> Filter.equal(column, value).negate();
      case LESS -> Filter.less(column, value);
      case LESS_OR_EQUAL -> Filter.lessOrEqual(column, value);
      case GREATER -> Filter.greater(column, value);
      case GREATER_OR_EQUAL -> Filter.greaterOrEqual(column, value);
    };
  }

  /**
   * Compares a column whose values from {@code first} to {@code last} Flink reads as {@code first}.
   */
  Filter toRange(String column, Object first, Object last) {
    return switch (this) {
      case EQUAL -> Filter.greaterOrEqual(column, first).and(Filter.lessOrEqual(column, last));
      case NOT_EQUAL -> EQUAL.toRange(column, first, last).negate();
      case LESS, GREATER_OR_EQUAL -> to(column, first);
      case LESS_OR_EQUAL, GREATER -> to(column, last);
    };
  }
}
