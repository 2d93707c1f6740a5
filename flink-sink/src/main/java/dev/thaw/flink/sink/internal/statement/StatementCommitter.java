package dev.thaw.flink.sink.internal.statement;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.flink.common.internal.WorkspaceOptions;
import dev.thaw.flink.sink.internal.CommitListeners;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.edit.Edits;
import dev.thaw.internal.operation.edit.Statement;
import dev.thaw.internal.operation.edit.StatementCommit;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/**
 * The last task of a statement. It commits when all writers have ended, and finds that commit
 * should it run again.
 */
public record StatementCommitter(StatementSetup setup) implements Sink<byte[]> {
  /** A restart would meet the same conflict, since it reads the same snapshot. */
  static RuntimeException forFlink(ThawException failure, StatementSetup setup) {
    ThawException named = failure.inTable(setup.statement().plan().tableName());
    return failure instanceof CommitConflictException
        ? new SuppressRestartsException(named)
        : FatalFailures.forFlink(named);
  }

  @Override
  public SinkWriter<byte[]> createWriter(WriterInitContext context) {
    List<Edits> parts = new ArrayList<>();
    return new SinkWriter<>() {
      @Override
      public void write(byte[] part, Context ignored) throws IOException {
        parts.add(Edits.read(new DataInputStream(new ByteArrayInputStream(part))));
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

  private void commit(List<Edits> parts, WriterInitContext context) {
    Statement statement = setup.statementIn(context.getJobInfo().getJobId());
    try {
      StatementCommit commit =
          new StatementCommit(
              TableAccess.handle(setup.loader().load()),
              statement,
              setup.replaced(),
              Edits.join(statement.plan(), parts),
              WorkspaceOptions.workspace(setup.options(), 1));
      boolean isFirstRun = context.getTaskInfo().getAttemptNumber() == 0;
      CommitListeners.announce(
          context.getJobInfo().getJobId(), commit.rowsIn(commit.commitFromTask(isFirstRun)));
    } catch (ThawException e) {
      throw forFlink(e, setup);
    }
  }
}
