package dev.thaw.flink.sql.internal.planner;

import static dev.thaw.flink.sql.internal.planner.Reflection.call;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.jspecify.annotations.Nullable;

/**
 * Finds the scans whose deletes may hold only a key, since nothing looks at their other columns.
 * Flink cannot be left to decide that: it passes such deletes through expressions that may fail on
 * the nulls, and through its check for nulls, which refuses or drops them.
 */
public final class KeyOnlyDeletes {
  /** A source that gives whole rows until it is told otherwise. */
  public interface Scan extends StatementFilters.Scan {
    /** The columns that it would like to leave out of its deletes. */
    List<String> optionalInDeletes();

    /** {@code allowed} is known once the statement has been optimized. */
    void omitFromDeletesIf(BooleanSupplier allowed);
  }

  private static final String NODES = Planner.PACKAGE + "plan.nodes.physical.stream.StreamPhysical";

  // By table, since Flink may yet merge its scans.
  private static final PerStatement<Set<String>> NEED_WHOLE_ROWS = new PerStatement<>(HashSet::new);

  private KeyOnlyDeletes() {}

  /** Takes and returns the root of a finished physical plan. */
  static Object allow(Object root, ReadableConfig session) {
    visit(root, List.of(), session);
    return root;
  }

  private static void visit(Object node, List<Object> above, ReadableConfig session) {
    if (RelNodes.sourceOf(node) instanceof Scan scan && !scan.optionalInDeletes().isEmpty()) {
      Set<String> needWholeRows = NEED_WHOLE_ROWS.of(session);
      String table = scan.tableName();
      List<String> names = RelNodes.list(call(node, "getRowType"), "getFieldNames");
      Set<Integer> read = readOfDeletes(above);
      if (read == null
          || read.stream().map(names::get).anyMatch(scan.optionalInDeletes()::contains)) {
        needWholeRows.add(table);
      }
      scan.omitFromDeletesIf(() -> !needWholeRows.contains(table));
    }
    List<Object> path = new ArrayList<>(above);
    path.add(node);
    RelNodes.list(node, "getInputs").forEach(input -> visit(input, path, session));
  }

  /** The columns of a delete that the nodes from the root down look at. Null if any may be. */
  private static @Nullable Set<Integer> readOfDeletes(List<Object> path) {
    Set<Integer> read = path.isEmpty() ? null : readBySink(path.get(0));
    for (int i = 1; read != null && i < path.size(); i++) {
      Object node = path.get(i);
      if (Reflection.is(node, NODES + "Calc")) {
        read = readByCalc(call(node, "getProgram"), read);
      } else if (!Reflection.is(node, NODES + "MiniBatchAssigner")) {
        return null;
      }
    }
    return read;
  }

  private static @Nullable Set<Integer> readBySink(Object root) {
    if (!(RelNodes.sinkOf(root) instanceof DynamicTableSink sink)
        || (sink instanceof MergingInput.Sink thaw && thaw.mergesChanges())
        || !sink.getChangelogMode(ChangelogMode.upsert(true)).keyOnlyDeletes()) {
      return null;
    }
    ResolvedSchema schema =
        ((ContextResolvedTable) call(root, "contextResolvedTable")).getResolvedSchema();
    List<String> key = schema.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of());
    List<Column> columns = schema.getColumns().stream().filter(Column::isPersisted).toList();
    if (key.isEmpty() || !columns.stream().allMatch(Column::isPhysical)) {
      return null;
    }
    // Thaw's own sink takes such deletes only if it can do without Flink's check for nulls.
    boolean checksNulls = !(sink instanceof MergingInput.Sink);
    Set<Integer> read = new HashSet<>();
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      if (key.contains(column.getName())
          || (checksNulls && !column.getDataType().getLogicalType().isNullable())) {
        read.add(i);
      }
    }
    return read;
  }

  /** A column that is only passed on is read if that output is. */
  private static Set<Integer> readByCalc(Object program, Set<Integer> readOutputs) {
    Set<Integer> read = new HashSet<>();
    List<Object> outputs = RelNodes.list(program, "getProjectList");
    for (int i = 0; i < outputs.size(); i++) {
      Object output = call(program, "expandLocalRef", outputs.get(i));
      if (readOutputs.contains(i) || !RelNodes.is(output, "rex.RexInputRef")) {
        read.addAll(inputsOf(output));
      }
    }
    Object condition = call(program, "getCondition");
    if (condition != null) {
      read.addAll(inputsOf(call(program, "expandLocalRef", condition)));
    }
    return read;
  }

  private static List<Integer> inputsOf(Object expression) {
    return RelNodes.list(
        RelNodes.callStatic("plan.RelOptUtil$InputFinder", "bits", expression), "asList");
  }
}
