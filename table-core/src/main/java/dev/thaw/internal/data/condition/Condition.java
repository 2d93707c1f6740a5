package dev.thaw.internal.data.condition;

import dev.thaw.filter.Filter;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A {@link Filter} bound to field ids and scalars, with negation pushed down to its tests. */
public sealed interface Condition extends Serializable permits AndOr, ColumnPredicate {
  static Condition always() {
    return allOf(List.of());
  }

  static Condition allOf(List<Condition> parts) {
    return new AndOr(true, parts);
  }

  static Condition bind(Filter filter, Schema schema) {
    return bind(filter, schema, false);
  }

  private static Condition bind(Filter filter, Schema schema, boolean negated) {
    if (filter instanceof Filter.Not not) {
      return bind(not.filter(), schema, !negated);
    } else if (filter instanceof Filter.Comparison comparison) {
      return ColumnPredicate.bind(comparison, schema, negated);
    }
    List<Filter> parts =
        filter instanceof Filter.And and ? and.filters() : ((Filter.Or) filter).filters();
    return new AndOr(
        filter instanceof Filter.And != negated,
        parts.stream().map(part -> bind(part, schema, negated)).toList());
  }

  /** Evaluates the AND and OR structure, given a result for each column predicate. */
  boolean holds(Predicate<ColumnPredicate> answer);

  /** The {@code IN} predicates that every matching row must satisfy. */
  List<ColumnPredicate> requiredEqualities();

  /** The {@code IN} predicates that are not negated, under AND and OR alike. */
  default List<ColumnPredicate> equalities() {
    return tests()
        .filter(test -> test.operator() == Filter.Operator.IN && !test.negated())
        .toList();
  }

  /** All of its predicates. */
  Stream<ColumnPredicate> tests();

  /** A weaker condition, in which every test of another field passes. */
  Condition restrictedTo(List<Integer> fieldIds);

  /** The ids of the fields that it reads. */
  List<Integer> fieldIds();

  /** A canonical text that does not depend on column names. Stored state holds a hash of it. */
  String describe();

  /** Which rows pass, in a batch of the given columns. */
  IntPredicate over(StructType columns, Batch batch);

  /** False only if no row with values in these ranges passes. */
  default boolean mightMatch(Function<Field, ValueRange> ranges) {
    return holds(test -> test.allows(ranges.apply(test.field())));
  }

  /** True only if every row with values in these ranges passes. */
  default boolean mustMatch(Function<Field, ValueRange> ranges) {
    return holds(test -> test.covers(ranges.apply(test.field())));
  }
}
