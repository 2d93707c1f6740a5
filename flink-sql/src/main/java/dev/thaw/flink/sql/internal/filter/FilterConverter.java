package dev.thaw.flink.sql.internal.filter;

import dev.thaw.filter.Filter;
import dev.thaw.flink.sql.function.InList;
import dev.thaw.flink.sql.internal.list.LiteralList;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.time.LocalTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown.Result;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.NestedFieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/**
 * Converts a Flink condition to a filter that passes at least the rows for which it is true.
 *
 * @param columns the columns that may be filtered, with their Flink types
 * @param basicOnly whether to leave out comparisons of floats, and fields inside structs
 */
public record FilterConverter(Schema schema, RowType columns, boolean basicOnly) {
  private static final Map<FunctionDefinition, Relation> RELATIONS =
      Map.of(
          BuiltInFunctionDefinitions.EQUALS, Relation.EQUAL,
          BuiltInFunctionDefinitions.NOT_EQUALS, Relation.NOT_EQUAL,
          BuiltInFunctionDefinitions.LESS_THAN, Relation.LESS,
          BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL, Relation.LESS_OR_EQUAL,
          BuiltInFunctionDefinitions.GREATER_THAN, Relation.GREATER,
          BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL, Relation.GREATER_OR_EQUAL);

  /** What the filter for a part of a condition is needed as. */
  private enum Goal {
    /** It passes exactly the rows that the part does. */
    EXACT,
    /** It may pass more, and every row must pass it. */
    ALONE,
    /** It may pass more, and is one side of an OR. */
    ALTERNATIVE
  }

  /** The filter of the conditions that convert, and the answer to the planner that names them. */
  public record Converted(Filter filter, Result answer) {}

  /**
   * Accepts the conditions that convert. Flink still applies all, as a source may let more through.
   */
  public Converted pushDown(List<ResolvedExpression> pushed) {
    List<ResolvedExpression> conditions =
        pushed.stream().map(FilterConverter::keepFractions).toList();
    List<ResolvedExpression> accepted = new ArrayList<>();
    List<Filter> filters = new ArrayList<>();
    for (ResolvedExpression condition : conditions) {
      Optional<Filter> filter = convert(condition, false, Goal.ALONE);
      if (filter.isPresent()) {
        accepted.add(condition);
        filters.add(filter.get());
      }
    }
    // The planner tells scans apart by the filters that they accepted.
    return new Converted(new Filter.And(filters), Result.of(accepted, conditions));
  }

  /** Returns a filter that passes exactly the rows for which the condition is true, if possible. */
  public Optional<Filter> convertExactly(ResolvedExpression condition) {
    return convert(keepFractions(condition), false, Goal.EXACT);
  }

  /**
   * Flink 2.1 gives each TIME literal in a pushed filter the type TIME(0), and drops its fraction
   * when the source returns the filter. As TIME(3), it keeps its value.
   */
  private static ResolvedExpression keepFractions(ResolvedExpression expression) {
    if (expression instanceof CallExpression call) {
      return call.replaceArgs(
          call.getResolvedChildren().stream().map(FilterConverter::keepFractions).toList(),
          call.getOutputDataType());
    }
    return literal(expression).orElse(null) instanceof LocalTime time
            && !time.equals(time.withNano(0))
        ? new ValueLiteralExpression(time, DataTypes.TIME(3).notNull())
        : expression;
  }

  // Negation is pushed down to the leaves, because it decides which unsupported parts are safe to
  // omit.
  private Optional<Filter> convert(ResolvedExpression condition, boolean negated, Goal goal) {
    if (condition instanceof CallExpression call) {
      FunctionDefinition function = call.getFunctionDefinition();
      if (function.equals(BuiltInFunctionDefinitions.NOT)) {
        return convert(call.getResolvedChildren().get(0), !negated, goal);
      } else if (function.equals(BuiltInFunctionDefinitions.AND)
          || function.equals(BuiltInFunctionDefinitions.OR)) {
        List<ResolvedExpression> operands = operands(call);
        boolean isAnd = function.equals(BuiltInFunctionDefinitions.AND) != negated;
        Goal inner = isAnd || goal == Goal.EXACT ? goal : Goal.ALTERNATIVE;
        List<Filter> known =
            operands.stream().flatMap(part -> convert(part, negated, inner).stream()).toList();
        // Without one of its parts, an AND passes more rows, but an OR passes fewer.
        return known.size() < (isAnd && goal != Goal.EXACT ? 1 : operands.size())
            ? Optional.empty()
            : Optional.of(isAnd ? new Filter.And(known) : new Filter.Or(known));
      }
    }
    return test(condition)
        .map(exact -> negated ? exact.negate() : exact)
        .or(
            () ->
                goal == Goal.EXACT || basicOnly
                    ? Optional.empty()
                    : floatTest(condition, negated, goal));
  }

  private Optional<Filter> floatTest(ResolvedExpression condition, boolean negated, Goal goal) {
    Relation written =
        condition instanceof CallExpression call
            ? RELATIONS.get(call.getFunctionDefinition())
            : null;
    if (written == null) {
      return Optional.empty();
    }
    Relation relation = negated ? written.opposite() : written;
    boolean alone = goal == Goal.ALONE && !negated;
    List<ResolvedExpression> sides = condition.getResolvedChildren();
    return floats(sides.get(0), sides.get(1))
        .map(test -> test.filter(relation, alone))
        .or(
            () ->
                floats(sides.get(1), sides.get(0))
                    .map(test -> test.filter(relation.mirrored(), alone)));
  }

  private Optional<FloatComparison> floats(ResolvedExpression left, ResolvedExpression right) {
    // The planner widens a float to compare it, which loses nothing.
    boolean isWidened =
        left instanceof CallExpression call
            && call.getFunctionDefinition().equals(BuiltInFunctionDefinitions.CAST)
            && call.getOutputDataType().getLogicalType().is(LogicalTypeRoot.DOUBLE);
    return column(isWidened ? left.getResolvedChildren().get(0) : left)
        .filter(column -> column.field().type().isFloatingPoint())
        .flatMap(column -> literal(right).flatMap(value -> FloatComparison.of(column, value)));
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
    List<String> path =
        expression instanceof FieldReferenceExpression reference
            ? List.of(reference.getName())
            : expression instanceof NestedFieldReferenceExpression nested && !basicOnly
                ? List.of(nested.getFieldNames())
                : List.of();
    if (path.isEmpty() || columns.getFieldIndex(path.get(0)) < 0) {
      return Optional.empty();
    }
    Field field = schema.field(path.get(0));
    LogicalType flinkType = columns.getTypeAt(columns.getFieldIndex(path.get(0)));
    for (String name : path.subList(1, path.size())) {
      if (!(field.type() instanceof StructType stored && flinkType instanceof RowType declared)) {
        return Optional.empty();
      }
      field = stored.field(declared.getFieldIndex(name));
      flinkType = declared.getTypeAt(declared.getFieldIndex(name));
    }
    String name = schema.nameOf(field.id());
    Type.Kind kind = field.type().kind();
    return field.type().isNested()
            || kind == Type.Kind.OPAQUE
            || kind == Type.Kind.UNKNOWN
            || schema.field(name).id() != field.id()
        ? Optional.empty()
        : Optional.of(new TestedColumn(name, field, flinkType));
  }

  private static Optional<Object> literal(ResolvedExpression expression) {
    return expression instanceof ValueLiteralExpression literal
        ? literal.getValueAs(Object.class)
        : Optional.empty();
  }
}
