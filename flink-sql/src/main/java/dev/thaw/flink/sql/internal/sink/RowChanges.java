package dev.thaw.flink.sql.internal.sink;

import dev.thaw.error.CommitConflictException;
import dev.thaw.flink.common.internal.row.ExactTimes;
import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.flink.sink.internal.setup.StatementSink;
import dev.thaw.flink.sink.internal.statement.ChangeColumns;
import dev.thaw.flink.sql.internal.planner.StatementScans;
import dev.thaw.flink.sql.internal.table.Target;
import dev.thaw.internal.operation.edit.RowActions;
import dev.thaw.internal.operation.edit.StatementKind;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.data.RowData;

/** Builds the sink of an UPDATE, DELETE or MERGE. */
public record RowChanges(StatementKind kind, Target target, List<Step> steps) {
  /**
   * One thing that may happen to a row, such as a WHEN clause. The sink's input has the columns of
   * all steps, in order.
   */
  public record Step(RowActions.Effect effect, List<String> columns) {}

  DataStreamSink<?> build(DataStream<RowData> input, ChangeColumns columns) {
    target.createIfMissing();
    StatementSink sink =
        new StatementSink(
            target.loader(), target.writeOptions(), kind, StatementScans.readsOf(input, target));
    List<Field> given = new ArrayList<>();
    List<RowActions.Action> actions = new ArrayList<>();
    for (Step step : steps) {
      Map<Integer, Integer> sources = new HashMap<>();
      for (String name : step.columns()) {
        int id = target.schema().field(name).id();
        sources.put(id, given.size());
        Field stored = sink.plan().schema().findField(id).orElse(null);
        if (stored == null) {
          throw new CommitConflictException(
              "Column '" + name + "' has just been dropped. Run the statement again.");
        }
        given.add(stored);
      }
      actions.add(new RowActions.Action(step.effect(), sources));
    }
    for (Field column : given) {
      ExactTimes.require(input, FlinkTypes.toFlink(column.type()));
    }
    return sink.change(
        input,
        columns,
        new RowActions(
            StatementScans.locatedSnapshot(input, target), new StructType(given), actions));
  }
}
