package dev.thaw.internal.data.condition;

import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.filter.Filter.Operator;
import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.JavaScalars;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A test of one primitive field against scalars, or its negation.
 *
 * @param literals in the order given, on which {@link #describe} depends
 * @param sortedLiterals those of a long {@code IN} list, for binary search; otherwise null
 */
public record ColumnPredicate(
    Field field,
    Operator operator,
    List<Object> literals,
    boolean negated,
    @Nullable List<Object> sortedLiterals)
    implements Condition {
  private static final int FEW_LITERALS = 8;

  public ColumnPredicate(Field field, Operator operator, List<Object> literals, boolean negated) {
    this(
        field,
        operator,
        literals,
        negated,
        operator == Operator.IN && literals.size() > FEW_LITERALS ? sort(literals) : null);
  }

  private static List<Object> sort(List<Object> literals) {
    return literals.stream()
        .filter(literal -> !Scalars.isNaN(literal))
        .sorted(ColumnPredicate::compare)
        .toList();
  }

  static ColumnPredicate bind(Filter.Comparison comparison, Schema schema, boolean negated) {
    Field field = schema.field(comparison.column());
    if (field.type().isNested() && comparison.operator() != Operator.IS_NULL) {
      throw new InvalidInputException(
          "Column '%s' has the nested type %s. Compare one of its primitive fields instead."
              .formatted(comparison.column(), field.type()));
    }
    if (comparison.operator() == Operator.STARTS_WITH && field.type().kind() != Type.Kind.STRING) {
      throw new InvalidInputException(
          "Column '%s' has type %s, but only a string can start with a prefix. Compare it instead."
              .formatted(comparison.column(), field.type()));
    }
    List<Object> literals =
        comparison.values().stream().map(value -> JavaScalars.fromJava(field, value)).toList();
    return new ColumnPredicate(field, comparison.operator(), literals, negated);
  }

  @Override
  public boolean holds(Predicate<ColumnPredicate> answer) {
    return answer.test(this);
  }

  @Override
  public List<ColumnPredicate> requiredEqualities() {
    return equalities();
  }

  @Override
  public Stream<ColumnPredicate> tests() {
    return Stream.of(this);
  }

  @Override
  public Condition restrictedTo(List<Integer> fieldIds) {
    return fieldIds.contains(field.id()) ? this : Condition.always();
  }

  @Override
  public List<Integer> fieldIds() {
    return List.of(field.id());
  }

  @Override
  public String describe() {
    return (negated ? "not " : "")
        + field.id()
        + " "
        + operator.name()
        + literals.stream().map(literal -> Scalars.toBinary(field.type(), literal)).toList();
  }

  @Override
  public IntPredicate over(StructType columns, Batch batch) {
    Vector vector = Leaf.of(columns, field.id()).in(batch);
    if (operator == Operator.IS_NULL) {
      return row -> vector.isNull(row) != negated;
    }
    List<Object> sorted = sortedLiterals;
    Predicate<Object> test =
        sorted == null
            ? this::passes
            : value -> Collections.binarySearch(sorted, value, ColumnPredicate::compare) >= 0;
    return row -> {
      Object value = Scalars.get(field.type(), vector, row);
      return value != null && test.test(value) != negated;
    };
  }

  private boolean passes(Object value) {
    for (Object literal : literals) {
      if (overlaps(operator, value, value, literal)) {
        return true;
      }
    }
    return false;
  }

  /** False only if no value in the range passes. */
  public boolean allows(ValueRange range) {
    if (operator == Operator.IS_NULL) {
      return negated ? range.mayHaveValue() || range.mayHaveNaN() : range.mayHaveNull();
    }
    if (negated && range.mayHaveNaN() && field.type().isFloatingPoint()) {
      return true;
    }
    Object lower = range.lower();
    Object upper = range.upper();
    if (!range.mayHaveValue() || lower == null || upper == null) {
      return range.mayHaveValue();
    }
    if (!negated) {
      return literals.stream().anyMatch(literal -> overlaps(operator, lower, upper, literal));
    }
    // Except for IN, the passing values form an interval, so all pass if both bounds do.
    return !(passes(lower)
        && passes(upper)
        && (operator != Operator.IN || compare(lower, upper) == 0));
  }

  /** True only if every value in the range passes. */
  boolean covers(ValueRange range) {
    boolean mayBeUnknown = operator != Operator.IS_NULL && range.mayHaveNull();
    return !mayBeUnknown
        && !new ColumnPredicate(field, operator, literals, !negated, sortedLiterals).allows(range);
  }

  /** Whether a value from {@code lower} to {@code upper} may satisfy the operator and literal. */
  static boolean overlaps(Operator operator, Object lower, Object upper, Object literal) {
    if (Scalars.isNaN(literal) || Scalars.isNaN(lower)) {
      return false;
    }
    return switch (operator) {
      case IN -> compare(lower, literal) <= 0 && compare(upper, literal) >= 0;
      case LESS -> compare(lower, literal) < 0;
      case LESS_OR_EQUAL -> compare(lower, literal) <= 0;
      case GREATER -> compare(upper, literal) > 0;
      case GREATER_OR_EQUAL -> compare(upper, literal) >= 0;
      case STARTS_WITH ->
          compare(((Bytes) lower).prefix(((Bytes) literal).length()), literal) <= 0
              && compare(upper, literal) >= 0;
      case IS_NULL -> false;
    };
  }

  private static int compare(Object left, Object right) {
    // Adding zero turns -0.0 into 0.0.
    return left instanceof Double number
        ? Double.compare(number + 0.0, (Double) right + 0.0)
        : Scalars.compare(left, right);
  }
}
