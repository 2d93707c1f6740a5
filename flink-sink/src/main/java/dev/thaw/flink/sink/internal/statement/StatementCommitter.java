package dev.thaw.flink.sink.internal.statement;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.flink.common.internal.WorkspaceOptions;
import dev.thaw.flink.sink.internal.CommitListeners;
import dev.thaw.flink.sink.internal.maintenance.MaintainedTable;
import dev.thaw.flink.sink.internal.maintenance.Maintenance;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.compact.auto.SinkJob;
import dev.thaw.internal.operation.edit.Statement;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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
          maintain(context);
        }
      }

      @Override
      public void close() {}
    };
  }

  /** A statement is a short job like any other, and takes its turn. */
  private void maintain(WriterInitContext context) {
    Statement statement = setup.statement();
    CommitTarget destination = statement.destination();
    SinkJob job =
        new SinkJob(
            statement.plan().tableUuid(),
            destination.branch(),
            Map.of(),
            statement.plannedAtSequence());
    MaintainedTable table =
        new MaintainedTable(setup.loader(), job, setup.options(), destination.wapId() == null);
    try (Maintenance maintenance =
        new Maintenance(
            table, context.getTaskInfo(), context.metricGroup(), setup.loader()::load)) {
      maintenance.committed(true);
    }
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
