package dev.thaw.flink.sql.internal.planner;

import static dev.thaw.flink.sql.internal.planner.Reflection.call;

import dev.thaw.error.UnsupportedFeatureException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.jspecify.annotations.Nullable;

/**
 * Refuses the lookup joins of Thaw's tables that Flink gets wrong. Once an input column is a lookup
 * key, Flink drops every other equality with it. And it looks a column up without its cast to
 * another string type, which may pad or cut.
 */
final class LookupJoins {
  private static final String NODES = Planner.PACKAGE + "plan.nodes.";
  private static final Set<String> UNPADDED = Set.of("VARCHAR", "VARBINARY");

  private LookupJoins() {}

  /**
   * Checks a logical plan. Flink refuses a table with a watermark too, but gives a wrong reason.
   */
  static Object checkWatermarks(Object node) {
    List<Object> inputs = RelNodes.list(node, "getInputs");
    if (RelNodes.is(node, "rel.core.Snapshot")
        && isProcessingTime(call(call(node, "getPeriod"), "getType"))
        && Reflection.is(inputs.get(0), NODES + "calcite.WatermarkAssigner")) {
      Object scan = inputs.get(0);
      while (!RelNodes.list(scan, "getInputs").isEmpty()) {
        scan = call(scan, "getInput", 0);
      }
      refuseIfOurs(
          call(scan, "getTable"),
          "Flink cannot look up a table with a WATERMARK in streaming mode. Declare it without"
              + " one, as a temporary table with 'connector'='thaw'.");
    }
    inputs.forEach(LookupJoins::checkWatermarks);
    return node;
  }

  private static boolean isProcessingTime(Object type) {
    return Reflection.is(type, Planner.PACKAGE + "plan.schema.TimeIndicatorRelDataType")
        && !(Boolean) call(type, "isEventTime");
  }

  /** Checks a physical plan. */
  static Object checkKeys(Object node) {
    if (Reflection.is(node, NODES + "physical.common.CommonPhysicalLookupJoin")) {
      Map<Integer, Integer> inputOfColumn = keysOf(node);
      for (Object pair : RelNodes.list(call(node, "joinInfo"), "pairs")) {
        Integer input = Reflection.read(pair, "source");
        if (inputOfColumn.containsValue(input)
            && !input.equals(inputOfColumn.get(columnOf(node, Reflection.read(pair, "target"))))) {
          Object inputType = call(call(node, "getInput"), "getRowType");
          refuseIfOurs(
              call(node, "temporalTable"),
              ("Flink would drop or change an equality with '%s' in this lookup join. Compare that"
                   + " column only with plain columns of the table, without a CAST. For a further"
                   + " test, use the table's column that equals it.")
                  .formatted(RelNodes.list(inputType, "getFieldNames").get(input)));
        }
      }
    }
    RelNodes.list(node, "getInputs").forEach(LookupJoins::checkKeys);
    return node;
  }

  /** The lookup keys that are not constants. */
  private static Map<Integer, Integer> keysOf(Object join) {
    Map<Integer, Integer> inputOfColumn = new HashMap<>();
    Object keys = call(call(join, "allLookupKeys"), "iterator");
    while ((Boolean) call(keys, "hasNext")) {
      Object key = call(keys, "next");
      Object value = call(key, "_2");
      if (value.getClass().getSimpleName().equals("FieldRef")) {
        inputOfColumn.put((Integer) call(key, "_1"), Reflection.read(value, "index"));
      }
    }
    return inputOfColumn;
  }

  /** The table's column that a field of the join's right side shows unchanged, or -1. */
  private static int columnOf(Object join, int field) {
    Object calc = call(join, "calcOnTemporalTable");
    if (!(Boolean) call(calc, "isDefined")) {
      return field;
    }
    Object program = call(calc, "get");
    Object value =
        call(program, "expandLocalRef", RelNodes.list(program, "getProjectList").get(field));
    while (call(value, "getKind").toString().equals("CAST")) {
      Object operand = RelNodes.list(value, "getOperands").get(0);
      if (!keepsValues(call(operand, "getType"), call(value, "getType"))) {
        return -1;
      }
      value = operand;
    }
    return RelNodes.is(value, "rex.RexInputRef") ? (Integer) call(value, "getIndex") : -1;
  }

  private static boolean keepsValues(Object from, Object to) {
    return from.toString().equals(to.toString())
        || (UNPADDED.contains(call(to, "getSqlTypeName").toString())
            && call(from, "getFamily").equals(call(to, "getFamily"))
            && (Integer) call(from, "getPrecision") <= (Integer) call(to, "getPrecision"));
  }

  private static void refuseIfOurs(@Nullable Object table, String message) {
    if (table != null
        && Reflection.is(table, Planner.PACKAGE + "plan.schema.TableSourceTable")
        && call(table, "tableSource") instanceof DroppedTime.Scan) {
      var declared = (ContextResolvedTable) call(table, "contextResolvedTable");
      throw new UnsupportedFeatureException(message)
          .inTable(declared.getIdentifier().asSummaryString());
    }
  }
}
