package dev.thaw.flink.sql.internal.planner;

import static dev.thaw.flink.sql.internal.planner.Reflection.call;
import static dev.thaw.flink.sql.internal.planner.RelNodes.is;
import static dev.thaw.flink.sql.internal.planner.RelNodes.list;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.operations.QueryOperation;
import org.jspecify.annotations.Nullable;

/**
 * What a query does with the rows of one of its scans, read from its logical plan.
 *
 * @param table null for any table
 * @param key columns in which two rows agree if their results have the same key. Null if no result
 *     replaces another
 * @param oldValues the columns that decide which result a delete retracts. Null for all
 */
public record TableUse(
    @Nullable ObjectIdentifier table,
    @Nullable List<String> key,
    @Nullable List<String> oldValues,
    Path path) {
  /** For a query whose plan is not known. */
  public static final TableUse UNKNOWN = new TableUse(null, List.of(), null, Path.ORDERED);

  /** How rows get to the result. Where several apply, the last one counts. */
  public enum Path {
    /** All rows get there in order, and {@code key} is the result's whole key. */
    COPIED,
    ORDERED,
    /** A join or the like lets rows overtake each other. */
    SHUFFLED,
    /** The query itself picks a row for each key, as with ROW_NUMBER. */
    PICKED;

    Path and(Path other) {
      return compareTo(other) > 0 ? this : other;
    }
  }

  /** The uses by a SQL query. {@code key} and {@code needed} are positions in its result. */
  public static List<TableUse> of(
      QueryOperation query, @Nullable List<Integer> key, @Nullable List<Integer> needed) {
    return below(call(query, "getCalciteTree"), key, needed, Path.COPIED);
  }

  private static List<TableUse> below(
      Object node, @Nullable List<Integer> key, @Nullable List<Integer> needed, Path above) {
    Object scanned = call(node, "getTable");
    if (Reflection.is(scanned, Planner.PACKAGE + "plan.schema.TableSourceTable")) {
      var table = (ContextResolvedTable) call(scanned, "contextResolvedTable");
      return List.of(new TableUse(table.getIdentifier(), at(node, key), at(node, needed), above));
    }
    boolean projects = is(node, "rel.core.Project");
    boolean filters = is(node, "rel.core.Filter");
    List<Object> values =
        projects
            ? list(node, "getProjects")
            : filters || is(node, "rel.core.Join")
                ? List.of(call(node, "getCondition"))
                : List.of();
    List<TableUse> uses = new ArrayList<>();
    Path own = pathThrough(node);
    for (Object part : values.stream().flatMap(TableUse::partsOf).toList()) {
      if (is(part, "rex.RexSubQuery")) {
        uses.addAll(below(Reflection.read(part, "rel"), null, null, Path.ORDERED));
        own = own.and(Path.SHUFFLED);
      } else if (is(part, "rex.RexOver")) {
        own = own.and(SqlNodes.is(part, "ROW_NUMBER") ? Path.PICKED : Path.SHUFFLED);
      }
    }
    List<Integer> used = null;
    if (needed != null && own == Path.COPIED) {
      used = projects ? inputsOf(needed.stream().map(values::get)) : needed;
    } else if (needed != null && own == Path.ORDERED && filters) {
      used = Stream.concat(needed.stream(), inputsOf(values.stream()).stream()).toList();
    }
    List<Object> inputs = list(node, "getInputs");
    for (int i = 0; i < inputs.size(); i++) {
      List<Integer> kept = key == null ? null : keyOfInput(node, i, key);
      boolean computesKey = key != null && kept != null && kept.size() < key.size();
      Path path = above.and(own).and(computesKey ? Path.ORDERED : Path.COPIED);
      uses.addAll(below(inputs.get(i), kept, used, path));
    }
    return uses;
  }

  private static Path pathThrough(Object node) {
    if (is(node, "rel.core.Project") || node.getClass().getName().endsWith("WatermarkAssigner")) {
      return Path.COPIED;
    } else if (is(node, "rel.core.Aggregate")) {
      return list(node, "getAggCallList").isEmpty() ? Path.SHUFFLED : Path.PICKED;
    } else if (is(node, "rel.core.Correlate")) {
      // UNNEST, a table function and a temporal join take the rows in their order.
      String right = (String) call(call(node, "getRight"), "explain");
      return right.contains("TableScan") && !right.contains("Snapshot")
          ? Path.SHUFFLED
          : Path.ORDERED;
    }
    boolean joins = is(node, "rel.core.Join") || is(node, "rel.core.SetOp");
    return joins && !(is(node, "rel.core.Union") && Reflection.<Boolean>read(node, "all"))
        ? Path.SHUFFLED
        : Path.ORDERED;
  }

  private static @Nullable List<Integer> keyOfInput(Object node, int input, List<Integer> key) {
    if (is(node, "rel.core.Project")) {
      return inputsOf(
          key.stream()
              .map(list(node, "getProjects")::get)
              .map(
                  value ->
                      (Boolean) rex("isLosslessCast", value) ? rex("removeCast", value) : value)
              .filter(value -> is(value, "rex.RexInputRef")));
    } else if (is(node, "rel.core.Join")) {
      List<Integer> own = keyOfSide(node, input, key);
      // If the key names only the other side's row, the rows that match it have the same key.
      return own.isEmpty() && !keyOfSide(node, 1 - input, key).isEmpty()
          ? joinKey(node, input)
          : own;
    } else if (is(node, "rel.core.Aggregate")
        && !list(node, "getAggCallList").isEmpty()
        && !list(node, "getAggCallList").toString().matches(".*(_VALUE|LISTAGG|ARRAY_AGG).*")) {
      // Only these functions depend on the order of the rows.
      return null;
    }
    List<String> names = namesOf(list(node, "getInputs").get(input));
    return is(node, "rel.core.SetOp")
        ? key
        : key.stream().map(namesOf(node)::get).map(names::indexOf).filter(i -> i >= 0).toList();
  }

  /** The key's columns on one side of a join, and those that the condition makes equal to one. */
  private static List<Integer> keyOfSide(Object join, int side, List<Integer> key) {
    int[] start = {0, namesOf(call(join, "getLeft")).size()};
    List<Integer> own = joinKey(join, side);
    List<Integer> other = joinKey(join, 1 - side);
    return IntStream.concat(
            IntStream.range(0, namesOf(list(join, "getInputs").get(side)).size())
                .filter(i -> key.contains(start[side] + i)),
            IntStream.range(0, own.size())
                .filter(i -> key.contains(start[1 - side] + other.get(i)))
                .map(own::get))
        .boxed()
        .toList();
  }

  private static List<Integer> joinKey(Object join, int side) {
    return Reflection.read(call(join, "analyzeCondition"), side == 0 ? "leftKeys" : "rightKeys");
  }

  private static Stream<Object> partsOf(Object value) {
    List<Object> operands = is(value, "rex.RexCall") ? list(value, "getOperands") : List.of();
    return Stream.concat(Stream.of(value), operands.stream().flatMap(TableUse::partsOf));
  }

  /** The positions in a node's input that these expressions read. */
  private static List<Integer> inputsOf(Stream<Object> values) {
    return values
        .map(value -> RelNodes.callStatic("plan.RelOptUtil$InputFinder", "bits", value))
        .flatMap(bits -> RelNodes.<Integer>list(bits, "asList").stream())
        .toList();
  }

  private static Object rex(String method, Object value) {
    return RelNodes.callStatic("rex.RexUtil", method, value);
  }

  private static @Nullable List<String> at(Object node, @Nullable List<Integer> positions) {
    return positions == null ? null : positions.stream().map(namesOf(node)::get).toList();
  }

  private static List<String> namesOf(Object node) {
    return list(call(node, "getRowType"), "getFieldNames");
  }
}
