package dev.thaw.flink.sink.internal.statement;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.flink.common.internal.WorkspaceOptions;
import dev.thaw.flink.sink.internal.CommitListeners;
import dev.thaw.internal.TableAccess;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/**
 * The last task of a statement. It commits when all writers have ended, and only once even if it
 * restarts.
 */
public record StatementCommitter(StatementSetup setup) implements Sink<byte[]> {
  /** A conflict ends the job, since a restart would read the same snapshot and conflict again. */
  static RuntimeException forFlink(ThawException failure, StatementSetup setup) {
    ThawException named = failure.inTable(setup.statement().plan().tableName());
    return failure instanceof CommitConflictException
        ? new SuppressRestartsException(named)
        : FatalFailures.forFlink(named);
  }

  @Override
  public SinkWriter<byte[]> createWriter(WriterInitContext context) {
    List<byte[]> parts = new ArrayList<>();
    return new SinkWriter<>() {
      @Override
      public void write(byte[] part, Context ignored) {
        parts.add(part);
      }

      @Override
      public void flush(boolean endOfInput) {
        if (endOfInput) {
          commit(parts, context);
        }
      }

      @Override
      public void close() {}
    };
  }

  private void commit(List<byte[]> parts, WriterInitContext context) {
    JobID job = context.getJobInfo().getJobId();
    try {
      CommitListeners.announce(
          job,
          setup
              .statementIn(job)
              .commitFromTask(
                  TableAccess.handle(setup.loader().load()),
                  setup.replaced(),
                  parts,
                  WorkspaceOptions.workspace(setup.options(), 1),
                  context.getTaskInfo().getAttemptNumber() == 0));
    } catch (ThawException e) {
      throw forFlink(e, setup);
    }
  }
}
