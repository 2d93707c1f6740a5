package dev.thaw.table;

import dev.thaw.filter.Filter;
import dev.thaw.internal.data.value.Bytes;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import dev.thaw.testing.RandomRows;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/** Random filters, each with a plain evaluation of SQL's logic on Java values. */
record RandomFilters(
    Random random, StructType columns, List<Integer> positions, List<Row> samples) {
  private static final List<Filter.Operator> OPERATORS = List.of(Filter.Operator.values());

  /** The test answers null for SQL's unknown. */
  record Case(Filter filter, Function<Row, Boolean> test) {
    List<Row> passing(List<Row> rows) {
      return rows.stream().filter(row -> Boolean.TRUE.equals(test.apply(row))).toList();
    }
  }

  Case next() {
    return switch (random.nextInt(8)) {
      case 0, 1 -> not(next());
      case 2 -> and(next(), next());
      case 3 -> or(comparison(), next());
      default -> comparison();
    };
  }

  private static Case not(Case inner) {
    return new Case(
        inner.filter().negate(),
        inner.test().andThen(answer -> answer == null ? null : (Boolean) !answer));
  }

  private static Case and(Case left, Case right) {
    return new Case(
        left.filter().and(right.filter()),
        row -> combine(false, left.test().apply(row), right.test().apply(row)));
  }

  private static Case or(Case left, Case right) {
    return new Case(
        left.filter().or(right.filter()),
        row -> combine(true, left.test().apply(row), right.test().apply(row)));
  }

  private static Boolean combine(Boolean decisive, Boolean left, Boolean right) {
    if (decisive.equals(left) || decisive.equals(right)) {
      return decisive;
    }
    return (left == null || right == null) ? null : (Boolean) !decisive;
  }

  private Case comparison() {
    int position = positions.get(random.nextInt(positions.size()));
    Field field = columns.field(position);
    Filter.Operator operator = OPERATORS.get(random.nextInt(OPERATORS.size()));
    if (operator == Filter.Operator.IS_NULL
        || field.type().isNested()
        || field.type().equals(Types.UNKNOWN)) {
      return new Case(Filter.isNull(field.name()), row -> row.get(position) == null);
    } else if (operator == Filter.Operator.STARTS_WITH
        && literal(position) instanceof String text) {
      String prefix =
          text.substring(
              0,
              text.offsetByCodePoints(
                  0, random.nextInt(text.codePointCount(0, text.length()) + 1)));
      return new Case(
          Filter.startsWith(field.name(), prefix),
          row ->
              row.get(position) instanceof String value
                  ? (Boolean) value.startsWith(prefix)
                  : null);
    }
    Filter.Operator chosen =
        operator == Filter.Operator.STARTS_WITH ? Filter.Operator.IN : operator;
    List<Object> literals =
        Stream.generate(() -> literal(position))
            .limit(
                chosen == Filter.Operator.IN
                    ? 1 + random.nextInt(random.nextBoolean() ? 3 : 20)
                    : 1)
            .toList();
    return new Case(
        new Filter.Comparison(field.name(), chosen, literals),
        row ->
            row.get(position) == null
                ? null
                : (Boolean)
                    literals.stream()
                        .anyMatch(literal -> holds(chosen, row.get(position), literal)));
  }

  private Object literal(int position) {
    Object sample =
        samples.isEmpty() || random.nextInt(4) == 0
            ? null
            : samples.get(random.nextInt(samples.size())).get(position);
    return sample != null
        ? sample
        : new RandomRows(random.nextLong()).value(columns.field(position).type());
  }

  private static boolean holds(Filter.Operator operator, Object value, Object literal) {
    if (isNaN(value) || isNaN(literal)) {
      return false;
    }
    int order = compare(value, literal);
    return switch (operator) {
      case LESS -> order < 0;
      case LESS_OR_EQUAL -> order <= 0;
      case GREATER -> order > 0;
      case GREATER_OR_EQUAL -> order >= 0;
      default -> order == 0;
    };
  }

  static boolean isNaN(Object value) {
    return value instanceof Number number && Double.isNaN(number.doubleValue());
  }

  @SuppressWarnings("unchecked")
  private static int compare(Object left, Object right) {
    if (left instanceof Float || left instanceof Double) {
      return Double.compare(
          ((Number) left).doubleValue() + 0.0, ((Number) right).doubleValue() + 0.0);
    } else if (left instanceof String text) {
      return Arrays.compare(text.codePoints().toArray(), ((String) right).codePoints().toArray());
    } else if (left instanceof ByteBuffer bytes) {
      return Arrays.compareUnsigned(
          Bytes.copyOf(bytes).array(), Bytes.copyOf((ByteBuffer) right).array());
    } else if (left instanceof UUID) {
      return left.toString().compareTo(right.toString());
    }
    return ((Comparable<Object>) left).compareTo(right);
  }
}
