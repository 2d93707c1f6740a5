package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.output.Format;
import dev.thaw.cli.internal.output.LiveTable;
import dev.thaw.cli.internal.output.Output;
import dev.thaw.cli.internal.output.Screen;
import dev.thaw.cli.internal.output.Text;
import dev.thaw.cli.internal.script.ResumedScript;
import dev.thaw.cli.internal.sql.Execution;
import dev.thaw.cli.internal.sql.ScriptStatement;
import dev.thaw.cli.internal.sql.SqlSession;
import dev.thaw.cli.internal.sql.WrittenRows;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one statement to its end, and reports the outcome.
 *
 * @param height the number of lines on the shell's screen; null outside the shell
 * @param resumed null without {@code --checkpoints}
 */
record StatementRunner(
    ThawCommand thaw,
    SqlSession session,
    Format format,
    @Nullable IntSupplier height,
    @Nullable ResumedScript resumed) {
  private static final int MIN_HEIGHT = 5;

  /** Returns the exit status. A failure's message is prefixed with {@code where}. */
  int run(ScriptStatement statement, String where) {
    AtomicReference<@Nullable String> outcome = new AtomicReference<>();
    int status = 0;
    WrittenRows written = new WrittenRows(session.counts());
    try (written) {
      CtrlC.interrupts(
          () -> {
            try (Progress progress = new Progress(screen(), session.counts())) {
              run(statement, execution -> outcome.set(finish(execution, progress)));
            }
          });
    } catch (Exception | AssertionError | LinkageError | StackOverflowError e) {
      // Flink's planner throws an Error for some statements, and the shell must survive that.
      status = thaw.report(where, e);
      if (status == ThawCommand.FAILED) {
        session.meant(FailureMessages.describe(e), statement).ifPresent(thaw::suggest);
      }
    }
    if (status == 0 || written.hasCommits()) {
      String prefix = status == ThawCommand.FAILED ? "Committed before the failure, to " : "";
      written.lines().forEach(line -> thaw.note(prefix + line));
    }
    if (resumed != null && status == ThawCommand.INTERRUPTED) {
      thaw.note("Stopped. Run the same command to go on.");
    }
    if (height != null && status != ThawCommand.FAILED) {
      // A commit may complete before the cancellation takes effect.
      String cancelled =
          new Tokens(statement.sql()).accept("SELECT", "WITH")
              ? "Cancelled."
              : "Cancelled. Anything that it had committed stays.";
      String summary = Objects.requireNonNullElse(outcome.get(), cancelled);
      thaw.streams().err().println(screen().styled(Screen.Style.DIM, summary));
    }
    return status;
  }

  private void run(ScriptStatement statement, ThrowingConsumer<Execution, Exception> finish)
      throws Exception {
    if (resumed != null) {
      resumed.run(statement, finish);
    } else {
      try (Execution execution = session.start(statement)) {
        finish.accept(execution);
      }
    }
  }

  private String finish(Execution execution, Progress progress)
      throws InterruptedException, ExecutionException {
    Output out = thaw.streams().out();
    long rows;
    if (height != null
        && format == Format.TABLE
        && execution.outputKind() == Execution.OutputKind.CHANGES
        && session.showsLiveTables()) {
      LiveTable table = new LiveTable(execution.result().getResolvedSchema().getColumnNames());
      Supplier<List<String>> frame =
          () -> table.lines(Math.max(MIN_HEIGHT, height.getAsInt() - 2), screen());
      progress.show(frame);
      try {
        rows = execution.print(table, out);
      } finally {
        progress.show(List::of);
        frame.get().forEach(out::line);
        out.flush();
      }
    } else {
      rows = execution.print(format, out);
    }
    String time = String.format(Locale.ROOT, " in %.1f s", progress.elapsed().toMillis() / 1000.0);
    return switch (execution.outputKind()) {
      case ROWS -> Text.count(rows, "row") + time;
      case CHANGES -> Text.count(rows, "change") + time;
      case NOTHING, TEXT ->
          execution.result().getJobClient().isEmpty() ? "OK" : "OK" + time + progress.work();
    };
  }

  private Screen screen() {
    return thaw.streams().out().screen();
  }
}
