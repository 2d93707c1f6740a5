package dev.thaw.flink.sink.internal.statement;

import dev.thaw.catalog.TableLoader;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.edit.OverwriteScope;
import dev.thaw.internal.operation.edit.Statement;
import java.io.Serializable;
import org.apache.flink.api.common.JobID;

/** What the tasks of a statement need, fixed when its job was built. */
public record StatementSetup(
    TableLoader loader, Statement statement, OverwriteScope replaced, OptionValues options)
    implements Serializable {

  /** A job graph may be submitted twice, and each job then commits once. */
  public Statement statementIn(JobID job) {
    return statement.inRun(job.toString());
  }

  /** Whether an earlier attempt of this job has committed the statement. */
  public boolean hasCommittedIn(JobID job) {
    return statementIn(job).isRecordedIn(TableAccess.handle(loader.load()).metadata());
  }
}
