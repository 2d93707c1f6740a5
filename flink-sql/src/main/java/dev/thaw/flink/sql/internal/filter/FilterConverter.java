package dev.thaw.flink.sql.internal.filter;

import dev.thaw.filter.Filter;
import dev.thaw.flink.sql.function.InList;
import dev.thaw.flink.sql.internal.list.LiteralList;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.logical.RowType;

/**
 * Converts a Flink condition to a filter that passes at least the rows for which it is true.
 *
 * @param columns the columns that may be filtered, with their Flink types
 */
public record FilterConverter(Schema schema, RowType columns) {
  private static final Map<FunctionDefinition, Relation> RELATIONS =
      Map.of(
          BuiltInFunctionDefinitions.EQUALS, Relation.EQUAL,
          BuiltInFunctionDefinitions.NOT_EQUALS, Relation.NOT_EQUAL,
          BuiltInFunctionDefinitions.LESS_THAN, Relation.LESS,
          BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL, Relation.LESS_OR_EQUAL,
          BuiltInFunctionDefinitions.GREATER_THAN, Relation.GREATER,
          BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL, Relation.GREATER_OR_EQUAL);

  /** Converts the supported parts of a condition. Returns empty if there are none. */
  public Optional<Filter> convert(ResolvedExpression condition) {
    return convert(condition, false);
  }

  /** Returns a filter that passes exactly the rows for which the condition is true, if possible. */
  public Optional<Filter> convertExactly(ResolvedExpression condition) {
    return isFullySupported(condition) ? convert(condition) : Optional.empty();
  }

  private boolean isFullySupported(ResolvedExpression condition) {
    if (condition instanceof CallExpression call) {
      FunctionDefinition function = call.getFunctionDefinition();
      if (function.equals(BuiltInFunctionDefinitions.NOT)) {
        return isFullySupported(call.getResolvedChildren().get(0));
      } else if (function.equals(BuiltInFunctionDefinitions.AND)
          || function.equals(BuiltInFunctionDefinitions.OR)) {
        return operands(call).stream().allMatch(this::isFullySupported);
      }
    }
    return test(condition).isPresent();
  }

  // Negation is pushed down to the leaves, because it decides which unsupported parts are safe to
  // omit.
  private Optional<Filter> convert(ResolvedExpression condition, boolean negated) {
    if (condition instanceof CallExpression call) {
      FunctionDefinition function = call.getFunctionDefinition();
      if (function.equals(BuiltInFunctionDefinitions.NOT)) {
        return convert(call.getResolvedChildren().get(0), !negated);
      } else if (function.equals(BuiltInFunctionDefinitions.AND)
          || function.equals(BuiltInFunctionDefinitions.OR)) {
        List<Optional<Filter>> parts =
            operands(call).stream().map(part -> convert(part, negated)).toList();
        return function.equals(BuiltInFunctionDefinitions.AND) != negated
            ? allOf(parts)
            : anyOf(parts);
      }
    }
    return test(condition).map(exact -> negated ? exact.negate() : exact);
  }

  /** Flattens nested ANDs or ORs without recursion, since a long IN list is a deep chain of ORs. */
  private static List<ResolvedExpression> operands(CallExpression junction) {
    List<ResolvedExpression> operands = new ArrayList<>();
    Deque<ResolvedExpression> open = new ArrayDeque<>(junction.getResolvedChildren());
    while (!open.isEmpty()) {
      ResolvedExpression next = open.pop();
      if (next instanceof CallExpression call
          && call.getFunctionDefinition().equals(junction.getFunctionDefinition())) {
        open.addAll(call.getResolvedChildren());
      } else {
        operands.add(next);
      }
    }
    return operands;
  }

  private static Optional<Filter> allOf(List<Optional<Filter>> parts) {
    List<Filter> known = parts.stream().flatMap(Optional::stream).toList();
    return known.isEmpty() ? Optional.empty() : Optional.of(new Filter.And(known));
  }

  private static Optional<Filter> anyOf(List<Optional<Filter>> parts) {
    List<Filter> known = parts.stream().flatMap(Optional::stream).toList();
    return known.size() < parts.size() ? Optional.empty() : Optional.of(new Filter.Or(known));
  }

  /** Converts one predicate to a filter that is true, false and unknown for the same rows. */
  private Optional<Filter> test(ResolvedExpression condition) {
    if (!(condition instanceof CallExpression call)) {
      return column(condition).flatMap(column -> column.compare(Relation.EQUAL, true));
    }
    FunctionDefinition function = call.getFunctionDefinition();
    List<ResolvedExpression> arguments = call.getResolvedChildren();
    if (function.equals(BuiltInFunctionDefinitions.IS_NULL)) {
      return column(arguments.get(0)).map(TestedColumn::isNull);
    } else if (function.equals(BuiltInFunctionDefinitions.IS_NOT_NULL)) {
      return column(arguments.get(0)).map(column -> column.isNull().negate());
    } else if (function.equals(BuiltInFunctionDefinitions.LIKE) && arguments.size() == 2) {
      return column(arguments.get(0))
          .flatMap(column -> literal(arguments.get(1)).flatMap(column::like));
    } else if (function instanceof InList) {
      return literal(arguments.get(1))
          .map(
              list ->
                  LiteralList.parse(
                      (String) list, arguments.get(0).getOutputDataType().getLogicalType()))
          .flatMap(values -> column(arguments.get(0)).flatMap(column -> column.in(values)));
    }
    Relation relation = RELATIONS.get(function);
    return relation == null
        ? Optional.empty()
        : compare(arguments.get(0), relation, arguments.get(1))
            .or(() -> compare(arguments.get(1), relation.mirrored(), arguments.get(0)));
  }

  private Optional<Filter> compare(
      ResolvedExpression left, Relation relation, ResolvedExpression right) {
    return column(left)
        .flatMap(column -> literal(right).flatMap(value -> column.compare(relation, value)));
  }

  private Optional<TestedColumn> column(ResolvedExpression expression) {
    int position =
        expression instanceof FieldReferenceExpression reference
            ? columns.getFieldIndex(reference.getName())
            : -1;
    if (position < 0) {
      return Optional.empty();
    }
    Field field = schema.field(columns.getFieldNames().get(position));
    Type.Kind kind = field.type().kind();
    return field.type().isNested() || kind == Type.Kind.OPAQUE || kind == Type.Kind.UNKNOWN
        ? Optional.empty()
        : Optional.of(new TestedColumn(field, columns.getTypeAt(position)));
  }

  private static Optional<Object> literal(ResolvedExpression expression) {
    return expression instanceof ValueLiteralExpression literal
        ? literal.getValueAs(Object.class)
        : Optional.empty();
  }
}
