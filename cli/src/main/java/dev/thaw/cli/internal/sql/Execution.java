package dev.thaw.cli.internal.sql;

import dev.thaw.cli.internal.output.Format;
import dev.thaw.cli.internal.output.Output;
import dev.thaw.cli.internal.output.Printer;
import dev.thaw.cli.internal.output.Text;
import dev.thaw.cli.internal.resume.ResumableJob;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.operations.CompileAndExecutePlanOperation;
import org.apache.flink.table.operations.ExplainOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.ShowCreateCatalogOperation;
import org.apache.flink.table.operations.ShowCreateTableOperation;
import org.apache.flink.table.operations.ShowCreateViewOperation;
import org.apache.flink.table.operations.StatementSetOperation;
import org.apache.flink.table.operations.command.ExecutePlanOperation;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A started statement, whose job may still be running. */
public final class Execution implements AutoCloseable {
  /** The kind of output that a statement has. */
  public enum OutputKind {
    NOTHING,
    ROWS,
    CHANGES,
    TEXT
  }

  private static final Logger LOG = LoggerFactory.getLogger(Execution.class);
  private static final Duration CANCEL_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(20);
  private static final Duration MAX_DELAY = Duration.ofMillis(500);

  private final TableResult result;
  private final OutputKind outputKind;
  private final @Nullable JobClient job;
  private final CompletableFuture<?> end;
  private final FlinkValues values;

  /** For a statement without output. */
  Execution(TableResult result) {
    this(result, OutputKind.NOTHING, FlinkValues.PLAIN);
  }

  Execution(TableResult result, OutputKind outputKind, FlinkValues values) {
    this.values = values;
    this.result = result;
    this.outputKind = outputKind;
    this.job = result.getJobClient().orElse(null);
    this.end =
        job == null ? CompletableFuture.completedFuture(result) : job.getJobExecutionResult();
  }

  static OutputKind outputKindOf(
      Operation operation, RuntimeExecutionMode mode, TableResult result) {
    if (operation instanceof QueryOperation) {
      return mode == RuntimeExecutionMode.STREAMING ? OutputKind.CHANGES : OutputKind.ROWS;
    } else if (result.getResultKind() == ResultKind.SUCCESS
        || operation instanceof ModifyOperation
        || operation instanceof StatementSetOperation
        || operation instanceof ExecutePlanOperation
        || operation instanceof CompileAndExecutePlanOperation) {
      return OutputKind.NOTHING;
    }
    boolean isText =
        operation instanceof ExplainOperation
            || operation instanceof ShowCreateTableOperation
            || operation instanceof ShowCreateViewOperation
            || operation instanceof ShowCreateCatalogOperation;
    return isText ? OutputKind.TEXT : OutputKind.ROWS;
  }

  public OutputKind outputKind() {
    return outputKind;
  }

  public TableResult result() {
    return result;
  }

  public boolean hasEnded() {
    return end.isDone();
  }

  /** Waits for the job to end, and fails if it did. */
  public void await() throws InterruptedException, ExecutionException {
    end.get();
  }

  /** Prints the output as it arrives, and waits for the end. Returns the number of rows. */
  public long print(Format format, Output out) throws InterruptedException, ExecutionException {
    if (outputKind == OutputKind.TEXT && format == Format.TABLE) {
      String text = String.valueOf(result.collect().next().getField(0));
      text.lines().map(Text::withoutControls).forEach(out::line);
      out.flush();
    } else if (outputKind != OutputKind.NOTHING) {
      List<String> columns = result.getResolvedSchema().getColumnNames();
      return print(format.printer(columns, outputKind == OutputKind.CHANGES, out), out);
    }
    await();
    return 0;
  }

  /** Passes the rows to the given printer, and returns their number. */
  public long print(Printer printer, Output out) throws InterruptedException, ExecutionException {
    ResolvedSchema schema = result.getResolvedSchema();
    LogicalType type = schema.toSourceRowDataType().getLogicalType();
    boolean changes = outputKind == OutputKind.CHANGES;
    long count = 0;
    try (ResultRows rows = new ResultRows(result)) {
      boolean unflushed = false;
      long due = 0;
      while (!rows.isExhausted()) {
        Row row = rows.poll(POLL_TIMEOUT);
        if (row != null) {
          printer.print(FlinkValues.kind(row), values.struct(type, row));
          count++;
          due = unflushed ? due : System.nanoTime() + MAX_DELAY.toNanos();
          unflushed = true;
        }
        if (unflushed && ((row == null && changes) || System.nanoTime() - due > 0)) {
          printer.flush();
          unflushed = false;
        }
      }
    } catch (InterruptedException | ExecutionException e) {
      // Finish the last line, and leave nothing buffered for the next statement.
      out.flush();
      throw e;
    }
    printer.flush();
    await();
    return count;
  }

  /** Stops a resumable stream so that it commits what it has read. Call it before closing. */
  public void stop(ResumableJob resumable) throws IOException, InterruptedException {
    if (job != null) {
      resumable.stop(job, end);
    }
  }

  /** Cancels the job if it still runs, and gives it time to stop. */
  @Override
  public void close() {
    if (job != null && !end.isDone()) {
      cancel(job, end);
    }
  }

  static void cancel(JobClient job, CompletableFuture<?> end) {
    // A pending interrupt would end the wait early.
    boolean interrupted = Thread.interrupted();
    try {
      job.cancel()
          .thenCompose(cancelled -> end)
          .get(CANCEL_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      interrupted = true;
    } catch (ExecutionException | IllegalStateException e) {
      LOG.debug("The job has ended", e);
    } catch (TimeoutException e) {
      LOG.warn("The job did not stop within {}", CANCEL_TIMEOUT, e);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
