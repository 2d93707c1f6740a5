package dev.thaw.cli.internal.sql;

import dev.thaw.cli.internal.output.Format;
import dev.thaw.cli.internal.output.Output;
import dev.thaw.cli.internal.output.Printer;
import dev.thaw.cli.internal.output.Text;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.Row;

/** Prints a statement's output as it arrives, and waits for the statement to end. */
public record ResultPrinter(Format format, Output out) {
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(20);
  private static final Duration MAX_DELAY = Duration.ofMillis(500);

  /** Returns the number of rows. */
  public long print(Execution execution) throws InterruptedException, ExecutionException {
    if (execution.outputKind() == Execution.OutputKind.TEXT && format == Format.TABLE) {
      String text = String.valueOf(execution.result().collect().next().getField(0));
      text.lines().map(Text::withoutControls).forEach(out::line);
      out.flush();
    } else if (execution.outputKind() != Execution.OutputKind.NOTHING) {
      List<String> columns = execution.result().getResolvedSchema().getColumnNames();
      return print(
          execution,
          format.printer(columns, execution.outputKind() == Execution.OutputKind.CHANGES, out));
    }
    execution.await();
    return 0;
  }

  /** Passes the rows to the given printer, and returns their number. */
  public long print(Execution execution, Printer printer)
      throws InterruptedException, ExecutionException {
    ResolvedSchema schema = execution.result().getResolvedSchema();
    LogicalType type = schema.toSourceRowDataType().getLogicalType();
    boolean changes = execution.outputKind() == Execution.OutputKind.CHANGES;
    long count = 0;
    try (ResultRows rows = new ResultRows(execution.result())) {
      boolean unflushed = false;
      long due = 0;
      while (!rows.isExhausted()) {
        Row row = rows.poll(POLL_TIMEOUT);
        if (row != null) {
          printer.print(FlinkValues.kind(row), execution.values().struct(type, row));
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
    execution.await();
    return count;
  }
}
