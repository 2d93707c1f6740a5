package dev.thaw.flink.sql.internal.planner;

import static dev.thaw.flink.sql.internal.planner.Reflection.call;
import static dev.thaw.flink.sql.internal.planner.Reflection.callStatic;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Flink casts a query's values to the types of the table's columns, and a number that is too large
 * for a DECIMAL becomes NULL. The sink cannot tell that from a real NULL, and constants are cast
 * while the plan is optimized. So this puts a {@link DecimalCheck} into each such cast beforehand.
 */
public record DecimalCasts(Columns columns, Object cluster) {

  /** A sink whose casts are checked. */
  public interface Sink {
    Columns columns();

    /** Whether it inserts into a table that has been written before. */
    default boolean addsToRows() {
      return false;
    }
  }

  /**
   * What a sink stores.
   *
   * @param names the columns that the query's values go to, in order; further values are not stored
   * @param key columns that need no check, since they take no NULL. A function around them would
   *     also hide from the planner that they are the key.
   */
  public record Columns(String table, List<String> names, List<String> key) {}

  private static boolean mayOverflow(LogicalType whole) {
    return LogicalTypeChecks.hasNested(whole, type -> type.is(LogicalTypeRoot.DECIMAL));
  }

  /** Takes and returns the root of a logical plan, a RelNode of Calcite's. */
  static Object check(Object root) {
    return RelNodes.sinkOf(root) instanceof Sink sink
        ? RelNodes.mapInputs(
            root, new DecimalCasts(sink.columns(), call(root, "getCluster"))::checkedRows)
        : root;
  }

  /** Takes a node whose rows go to the sink as they are. VALUES with casts is a union too. */
  private Object checkedRows(Object node) {
    if (RelNodes.is(node, "rel.core.Union")) {
      return RelNodes.mapInputs(node, this::checkedRows);
    } else if (!RelNodes.is(node, "rel.core.Project")) {
      return node;
    }
    List<String> names = columns.names();
    List<?> given = RelNodes.list(node, "getProjects");
    List<Object> values = new ArrayList<>(given);
    for (int i = 0; i < names.size(); i++) {
      if (!columns.key().contains(names.get(i))) {
        values.set(i, checked(given.get(i), names.get(i)));
      }
    }
    return values.equals(given) ? node : RelNodes.project(node, call(node, "getInput"), values);
  }

  private Object checked(Object value, String column) {
    if (!call(value, "getKind").toString().equals("CAST") || !mayOverflow(typeOf(value))) {
      return value;
    }
    Object operand = checked(RelNodes.list(value, "getOperands").get(0), column);
    if (narrows(typeOf(operand), typeOf(value))) {
      Object builder = call(cluster, "getRexBuilder");

      List<Object> arguments = new ArrayList<>(List.of(operand));
      for (String text : List.of(columns.table(), column, typeOf(value).asSerializableString())) {
        arguments.add(call(builder, "makeLiteral", text));
      }
      operand = RelNodes.callOf(new DecimalCheck(), arguments, cluster);
    }
    return call(value, "clone", call(value, "getType"), List.of(operand));
  }

  private static boolean narrows(LogicalType from, LogicalType to) {
    if (to instanceof DecimalType target) {
      int digits = target.getPrecision() - target.getScale();
      if (from instanceof DecimalType source) {
        // Rounding may carry over into one more digit.
        int carry = source.getScale() > target.getScale() ? 1 : 0;
        return source.getPrecision() - source.getScale() + carry > digits;
      }
      return from.isAnyOf(LogicalTypeRoot.FLOAT, LogicalTypeRoot.DOUBLE)
          || (from.is(LogicalTypeFamily.INTEGER_NUMERIC)
              && LogicalTypeChecks.getPrecision(from) > digits);
    }
    for (int i = 0; i < Math.min(from.getChildren().size(), to.getChildren().size()); i++) {
      if (narrows(from.getChildren().get(i), to.getChildren().get(i))) {
        return true;
      }
    }
    return false;
  }

  private LogicalType typeOf(Object value) {
    return (LogicalType)
        callStatic(
            cluster.getClass().getClassLoader(),
            Planner.PACKAGE + "calcite.FlinkTypeFactory",
            "toLogicalType",
            call(value, "getType"));
  }
}
