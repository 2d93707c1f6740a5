package dev.thaw.flink.sink.internal.statement;

import static java.util.Objects.requireNonNull;

import dev.thaw.flink.common.internal.row.RowDataAppender;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.operation.edit.RowActions;
import dev.thaw.internal.operation.edit.RowEditor;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.jspecify.annotations.Nullable;

/**
 * Applies the changes of an UPDATE, DELETE or MERGE, and counts them in an accumulator for each
 * effect.
 */
public final class EditingWriter extends StatementWriter {
  private static final long serialVersionUID = 1L;

  private final ChangeColumns columns;
  private final RowActions actions;
  private final RowDataAppender appender;
  private transient @Nullable Running running;
  private transient @Nullable List<LongCounter> countsByAction;

  private record Running(RowEditor editor, ProjectedRowData values, Batch given) {}

  public EditingWriter(StatementSetup setup, ChangeColumns columns, RowActions actions) {
    super(setup);
    this.columns = columns;
    this.actions = actions;
    this.appender = RowDataAppender.of(columns.given(), actions.given());
  }

  public static String accumulatorOf(RowActions.Effect effect) {
    return "thaw.rows." + effect.name().toLowerCase(Locale.ROOT);
  }

  @Override
  RowEditor begin(Workspace workspace) {
    TableHandle table = TableAccess.handle(setup().loader().load());
    RowEditor editor = new RowEditor(table, setup().statement(), actions, workspace);
    int[] given = IntStream.range(0, actions.given().size()).toArray();
    running = new Running(editor, ProjectedRowData.from(given), Batch.empty(actions.given()));
    return editor;
  }

  @Override
  void count(RowData row) {
    if (countsByAction == null) {
      countsByAction =
          actions.actions().stream()
              .map(action -> getRuntimeContext().getLongCounter(accumulatorOf(action.effect())))
              .toList();
    }
    countsByAction.get(columns.actionOf(row)).add(1);
  }

  @Override
  void write(RowData row) {
    Running run = requireNonNull(running);
    int action = columns.actionOf(row);
    run.given().clear();
    appender.append(run.values().replaceRow(row), run.given());
    if (actions.actions().get(action).effect() == RowActions.Effect.INSERT) {
      run.editor().insert(action, run.given(), 0);
    } else {
      String file = row.getString(columns.file()).toString();
      run.editor().change(file, row.getLong(columns.position()), action, run.given(), 0);
    }
  }

  @Override
  byte[] prepare() {
    return requireNonNull(running).editor().finish().encode();
  }
}
