package dev.thaw.internal.data.condition;

import static java.util.Objects.requireNonNull;

import dev.thaw.filter.Filter.Operator;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.data.value.TimePartitions;
import dev.thaw.internal.data.value.Transforms;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.partition.Transform;
import java.util.function.IntFunction;

/** Decides from partition values alone whether rows may pass a condition. */
public final class PartitionPruner {
  private PartitionPruner() {}

  /** False only if no row passes, given the range of each of the spec's fields by position. */
  public static boolean mightMatch(
      Condition condition, PartitionSpec spec, IntFunction<ValueRange> ranges) {
    return condition.holds(
        test -> {
          for (int i = 0; i < spec.fields().size(); i++) {
            PartitionField field = spec.fields().get(i);
            if (field.sourceId() == test.field().id()
                && !allows(test, field.transform(), ranges.apply(i))) {
              return false;
            }
          }
          return true;
        });
  }

  private static boolean allows(ColumnPredicate test, Transform transform, ValueRange range) {
    Transform.Kind kind = transform.kind();
    if (kind == Transform.Kind.VOID || kind == Transform.Kind.UNKNOWN) {
      return true;
    } else if (kind == Transform.Kind.IDENTITY || test.operator() == Operator.IS_NULL) {
      return test.allows(range);
    }
    Object lower = range.lower();
    Object upper = range.upper();
    if (!range.mayHaveValue() || lower == null || upper == null || test.negated()) {
      return range.mayHaveValue();
    }
    if (kind == Transform.Kind.TRUNCATE && hasWrapped(upper, transform)) {
      return true;
    }
    boolean byTime = TimePartitions.isByTime(transform);
    if (byTime && upper instanceof Long last) {
      Long misplaced = TimePartitions.misplacedFromNext(transform, test.field().type(), last);
      if (misplaced != null && test.allows(ValueRange.only(misplaced))) {
        return true;
      }
    }
    // Iceberg before 0.11 put times before 1970 one partition too high.
    Object lowest =
        byTime && lower instanceof Long first && first <= 0 ? (Object) (first - 1) : lower;
    return test.literals().stream()
        .anyMatch(literal -> allows(test, transform, lowest, upper, literal));
  }

  private static boolean allows(
      ColumnPredicate test, Transform transform, Object lower, Object upper, Object literal) {
    Operator operator = test.operator();
    if (transform.kind() == Transform.Kind.BUCKET && operator != Operator.IN) {
      return true;
    }
    // Transforms map adjacent values to one, so a strict comparison becomes an inclusive one.
    Object bound = literal;
    if (operator == Operator.LESS) {
      operator = Operator.LESS_OR_EQUAL;
      bound =
          literal instanceof Long value && value > Long.MIN_VALUE ? (Object) (value - 1) : literal;
    } else if (operator == Operator.GREATER) {
      operator = Operator.GREATER_OR_EQUAL;
      bound =
          literal instanceof Long value && value < Long.MAX_VALUE ? (Object) (value + 1) : literal;
    }
    Object partition = requireNonNull(Transforms.apply(transform, test.field().type(), bound));
    return (transform.kind() == Transform.Kind.TRUNCATE && Scalars.compare(partition, bound) > 0)
        || ColumnPredicate.overlaps(operator, lower, upper, partition);
  }

  /** Truncating the lowest integers wraps around to the highest, which breaks their order. */
  private static boolean hasWrapped(Object upper, Transform transform) {
    return upper instanceof Long value
        && value > (long) Integer.MAX_VALUE - transform.parameter()
        && (value <= Integer.MAX_VALUE || value > Long.MAX_VALUE - transform.parameter());
  }
}
