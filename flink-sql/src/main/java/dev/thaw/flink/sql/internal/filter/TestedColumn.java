package dev.thaw.flink.sql.internal.filter;

import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.JavaScalars;
import dev.thaw.schema.Field;
import dev.thaw.schema.Types;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Builds filters on a stored column that mean exactly what Flink's predicates mean. A method
 * returns empty where no such filter exists.
 *
 * @param name with dots, for a field inside structs
 * @param flinkType the column's type in Flink, which may be less precise than the stored one
 */
record TestedColumn(String name, Field field, LogicalType flinkType) {
  private static final Pattern PREFIX_PATTERN = Pattern.compile("[^%_\\\\]+%");

  Filter isNull() {
    return Filter.isNull(name);
  }

  Optional<Filter> like(Object pattern) {
    return field.type().equals(Types.STRING)
            && pattern instanceof String text
            && comparesAsBytes(text)
            && PREFIX_PATTERN.matcher(text).matches()
        ? Optional.of(Filter.startsWith(name, text.substring(0, text.length() - 1)))
        : Optional.empty();
  }

  Optional<Filter> compare(Relation relation, Object literal) {
    return switch (field.type().kind()) {
      case BOOLEAN, INT, LONG, DATE -> exactly(relation, literal);
      case DECIMAL ->
          exactly(
              relation,
              literal instanceof Long || literal instanceof Integer
                  ? BigDecimal.valueOf(((Number) literal).longValue())
                  : literal);
      case STRING ->
          literal instanceof String text && comparesAsBytes(text)
              ? exactly(relation, text)
              : Optional.empty();
      // Flink orders bytes as signed numbers, and Iceberg as unsigned ones.
      case FIXED, BINARY ->
          relation.needsOrder()
              ? Optional.empty()
              : exactly(
                  relation, literal instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : literal);
      case UUID ->
          !relation.needsOrder() && literal instanceof byte[] bytes && bytes.length == 16
              ? exactly(relation, JavaScalars.toJava(Types.UUID, Bytes.wrap(bytes)))
              : Optional.empty();
      case TIME -> roundedDown(relation, literal, 3, 6);
      case TIMESTAMP, TIMESTAMPTZ ->
          roundedDown(relation, literal, LogicalTypeChecks.getPrecision(flinkType), 6);
      case TIMESTAMP_NS, TIMESTAMPTZ_NS ->
          roundedDown(relation, literal, LogicalTypeChecks.getPrecision(flinkType), 9);
      // See FloatComparison.
      case FLOAT, DOUBLE -> Optional.empty();
      case UNKNOWN, STRUCT, LIST, MAP, OPAQUE -> Optional.empty();
    };
  }

  /** Matches any of the values. As many as possible go into one IN filter, which uses a lookup. */
  Optional<Filter> in(Collection<Object> values) {
    List<Object> points = new ArrayList<>();
    List<Filter> ranges = new ArrayList<>();
    for (Object value : values) {
      Filter equal = compare(Relation.EQUAL, value).orElse(null);
      if (equal == null) {
        return Optional.empty();
      } else if (equal instanceof Filter.Comparison test && test.operator() == Filter.Operator.IN) {
        points.addAll(test.values());
      } else {
        ranges.add(equal);
      }
    }
    if (!points.isEmpty()) {
      ranges.add(Filter.in(name, points));
    }
    return ranges.isEmpty() ? Optional.empty() : Optional.of(new Filter.Or(ranges));
  }

  private Optional<Filter> exactly(Relation relation, Object value) {
    return canHold(value) ? Optional.of(relation.to(name, value)) : Optional.empty();
  }

  private Optional<Filter> roundedDown(
      Relation relation, Object literal, int flinkDigits, int storedDigits) {
    long flinkNanos = nanosPerUnit(Math.min(flinkDigits, storedDigits));
    if (!canHold(literal)
        || !(literal instanceof Temporal first)
        || first.getLong(ChronoField.NANO_OF_SECOND) % flinkNanos != 0) {
      return Optional.empty();
    }
    Temporal last = first.plus(flinkNanos - nanosPerUnit(storedDigits), ChronoUnit.NANOS);
    if (last.equals(first)) {
      return exactly(relation, first);
    }
    return canHold(last) ? Optional.of(relation.toRange(name, first, last)) : Optional.empty();
  }

  private static long nanosPerUnit(int digits) {
    return (long) Math.pow(10, 9 - digits);
  }

  /** Returns false for a literal that is out of range, or of another type that Flink would cast. */
  private boolean canHold(Object value) {
    try {
      JavaScalars.fromJava(field, value);
      return true;
    } catch (InvalidInputException e) {
      return false;
    }
  }

  /**
   * Returns false if CHAR's padding may matter, or if UTF-16 and UTF-8 may order the text
   * differently.
   */
  private boolean comparesAsBytes(String text) {
    return flinkType.is(LogicalTypeRoot.VARCHAR)
        && !text.endsWith(" ")
        && text.chars().allMatch(unit -> unit < Character.MIN_SURROGATE);
  }
}
