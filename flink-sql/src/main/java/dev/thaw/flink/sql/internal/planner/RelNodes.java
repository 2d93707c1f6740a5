package dev.thaw.flink.sql.internal.planner;

import static dev.thaw.flink.sql.internal.planner.Reflection.call;

import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.table.catalog.ContextResolvedFunction;
import org.apache.flink.table.functions.ScalarFunction;
import org.jspecify.annotations.Nullable;

/** Reads and rewrites Calcite's logical plan, whose classes only the planner's class loader has. */
final class RelNodes {
  private RelNodes() {}

  /** Whether a node is of a class, given by its name below {@code org.apache.calcite}. */
  static boolean is(Object node, String className) {
    return Reflection.is(node, "org.apache.calcite." + className);
  }

  /** Calls a method that returns a list. */
  @SuppressWarnings("unchecked") // The caller knows the method.
  static <T> List<T> list(Object target, String method) {
    return (List<T>) call(target, method);
  }

  /** Calls a static method of a class below {@code org.apache.calcite}. */
  static Object callStatic(String className, String method, Object... arguments) {
    ClassLoader planner = arguments[0].getClass().getClassLoader();
    return Reflection.callStatic(planner, "org.apache.calcite." + className, method, arguments);
  }

  /** The sink that a plan ends in. Null for a part that several sinks share. */
  static @Nullable Object sinkOf(Object root) {
    return Reflection.is(root, Planner.PACKAGE + "plan.nodes.calcite.Sink")
        ? call(root, "tableSink")
        : null;
  }

  /** The source that a node scans. Null for other nodes. */
  static @Nullable Object sourceOf(Object node) {
    Object table = call(node, "getTable");
    return Reflection.is(table, Planner.PACKAGE + "plan.schema.TableSourceTable")
        ? call(table, "tableSource")
        : null;
  }

  static Object mapInputs(Object node, UnaryOperator<Object> change) {
    List<?> given = list(node, "getInputs");
    List<Object> inputs = given.stream().map(change).toList();
    return inputs.equals(given) ? node : call(node, "copy", call(node, "getTraitSet"), inputs);
  }

  /** A projection like this one, with another input or other values of the same types. */
  static Object project(Object like, Object input, Object values) {
    return callStatic(
        "rel.logical.LogicalProject",
        "create",
        input,
        call(like, "getHints"),
        values,
        call(like, "getRowType"),
        call(like, "getVariablesSet"));
  }

  /** A call of a function whose result has the type of its first argument. */
  static Object callOf(ScalarFunction function, List<Object> arguments, Object cluster) {
    Object operator =
        Reflection.callStatic(
            cluster.getClass().getClassLoader(),
            Planner.PACKAGE + "functions.bridging.BridgingSqlFunction",
            "of",
            cluster,
            ContextResolvedFunction.anonymous(function));
    return call(
        call(cluster, "getRexBuilder"),
        "makeCall",
        call(arguments.get(0), "getType"),
        operator,
        arguments);
  }
}
