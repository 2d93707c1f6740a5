package dev.thaw.flink.sql.internal.planner;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;

/** Reads Calcite's syntax tree, whose classes only the planner's class loader has. */
final class SqlNodes {
  private SqlNodes() {}

  static boolean is(Object node, String kind) {
    return Reflection.call(node, "getKind").toString().equals(kind);
  }

  static List<?> operandsOf(Object call) {
    return (List<?>) Reflection.call(call, "getOperandList");
  }

  /** The nodes of one of the classes in {@code org.apache.calcite.sql}, in and below a node. */
  static List<Object> find(Object root, String className) {
    ClassLoader planner = root.getClass().getClassLoader();
    Class<?> wanted = Reflection.type(planner, "org.apache.calcite.sql." + className);
    Class<?> call = Reflection.type(planner, "org.apache.calcite.sql.SqlCall");
    List<Object> found = new ArrayList<>();
    Deque<Object> due = new ArrayDeque<>(List.of(root));
    while (!due.isEmpty()) {
      Object node = due.pop();
      if (wanted.isInstance(node)) {
        found.add(node);
      }
      List<?> children =
          node instanceof List<?> list
              ? list
              : call.isInstance(node) ? operandsOf(node) : List.of();
      children.stream().filter(Objects::nonNull).forEach(due::add);
    }
    return found;
  }
}
