package dev.thaw.flink.sink.internal.statement;

import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.WorkspaceOptions;
import dev.thaw.internal.data.spill.Workspace;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** A writer subtask of a statement. It emits what it has prepared once, when its input ends. */
public abstract class StatementWriter extends AbstractStreamOperator<byte[]>
    implements OneInputStreamOperator<RowData, byte[]>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final StatementSetup setup;

  /** Set if an earlier attempt has committed. What the statement read may have expired since. */
  private transient boolean committed;

  private transient @Nullable AutoCloseable opened;

  StatementWriter(StatementSetup setup) {
    this.setup = setup;
  }

  public final StatementSetup setup() {
    return setup;
  }

  /** Opens what the subtask writes with, and returns it so that it is closed with the operator. */
  abstract AutoCloseable begin(Workspace workspace);

  abstract void write(RowData row);

  /** Completes the files, and encodes what the committer must know of them. */
  abstract byte[] prepare();

  /** Called for every row, even if an earlier attempt has committed and nothing is written. */
  void count(RowData row) {}

  @Override
  public final void open() throws Exception {
    super.open();
    int parallelism = getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
    unlessCommitted(
        () -> committed = setup.hasCommittedIn(getRuntimeContext().getJobInfo().getJobId()));
    unlessCommitted(() -> opened = begin(WorkspaceOptions.workspace(setup.options(), parallelism)));
  }

  @Override
  public final void processElement(StreamRecord<RowData> element) {
    count(element.getValue());
    unlessCommitted(() -> write(element.getValue()));
  }

  @Override
  public final void endInput() {
    unlessCommitted(() -> output.collect(new StreamRecord<>(prepare())));
  }

  @Override
  public final void close() throws Exception {
    IOUtils.closeAll(super::close, opened);
  }

  private void unlessCommitted(Runnable work) {
    try {
      if (!committed) {
        work.run();
      }
    } catch (ThawException e) {
      throw StatementCommitter.forFlink(e, setup);
    }
  }
}
