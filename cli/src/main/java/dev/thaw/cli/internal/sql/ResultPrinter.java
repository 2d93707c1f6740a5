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

/** Prints what a statement gives back, as it comes, and waits for the statement's end. */
public record ResultPrinter(Format format, Output out) {
  private static final Duration QUIET = Duration.ofMillis(20);
  private static final Duration MAX_DELAY = Duration.ofMillis(500);

  /** Returns the number of rows. */
  public long print(Execution execution) throws InterruptedException, ExecutionException {
    if (execution.yields() == Execution.Yield.TEXT && format == Format.TABLE) {
      String text = String.valueOf(execution.result().collect().next().getField(0));
      text.lines().map(Text::withoutControls).forEach(out::line);
      out.flush();
    } else if (execution.yields() != Execution.Yield.NOTHING) {
      List<String> columns = execution.result().getResolvedSchema().getColumnNames();
      return print(
          execution, format.printer(columns, execution.yields() == Execution.Yield.CHANGES, out));
    }
    execution.await();
    return 0;
  }

  /** Gives the rows to a printer of the caller's, and returns their number. */
  public long print(Execution execution, Printer printer)
      throws InterruptedException, ExecutionException {
    ResolvedSchema schema = execution.result().getResolvedSchema();
    LogicalType type = schema.toSourceRowDataType().getLogicalType();
    boolean changes = execution.yields() == Execution.Yield.CHANGES;
    long count = 0;
    try (ResultRows rows = new ResultRows(execution.result())) {
      boolean unflushed = false;
      long due = 0;
      while (!rows.isExhausted()) {
        Row row = rows.poll(QUIET);
        if (row != null) {
          printer.print(FlinkValues.kind(row), FlinkValues.struct(type, row, execution.uuids()));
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
      // Whole lines only, and none left over for the next statement.
      out.flush();
      throw e;
    }
    printer.flush();
    execution.await();
    return count;
  }
}
