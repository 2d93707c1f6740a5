package dev.thaw.cli.internal.sql;

import dev.thaw.cli.internal.output.Format;
import dev.thaw.cli.internal.output.Output;
import dev.thaw.cli.internal.output.Printer;
import dev.thaw.cli.internal.output.Text;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.Row;

/** Prints what a statement gives back, as it comes, and waits for the statement's end. */
public record ResultPrinter(Format format, Output out) {
  private static final Duration QUIET = Duration.ofMillis(20);
  private static final Duration MAX_DELAY = Duration.ofMillis(500);

  public void print(Execution execution) throws InterruptedException, ExecutionException {
    if (execution.yields() == Execution.Yield.TEXT && format == Format.TABLE) {
      String text = String.valueOf(execution.result().collect().next().getField(0));
      text.lines().map(Text::withoutControls).forEach(out::line);
      out.flush();
    } else if (execution.yields() != Execution.Yield.NOTHING) {
      printRows(execution);
    }
    execution.await();
  }

  private void printRows(Execution execution) throws InterruptedException, ExecutionException {
    ResolvedSchema schema = execution.result().getResolvedSchema();
    LogicalType type = schema.toSourceRowDataType().getLogicalType();
    boolean changes = execution.yields() == Execution.Yield.CHANGES;
    Printer printer = format.printer(schema.getColumnNames(), changes, out);
    try (ResultRows rows = new ResultRows(execution.result())) {
      boolean unflushed = false;
      long due = 0;
      while (!rows.isExhausted()) {
        Row row = rows.poll(QUIET);
        if (row != null) {
          printer.print(FlinkValues.kind(row), FlinkValues.struct(type, row));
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
  }
}
