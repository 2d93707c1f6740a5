package dev.thaw.cli.internal.shell;

import dev.thaw.cli.internal.output.Text;
import dev.thaw.cli.internal.sql.ScriptStatement;
import dev.thaw.cli.internal.sql.SessionNames;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jline.utils.InfoCmp;
import org.jspecify.annotations.Nullable;

/** The interactive shell, with line editing, history and completion. */
public final class Shell {
  /** These need no semicolon. */
  static final Set<String> COMMANDS = Set.of("HELP", "CLEAR", "EXIT", "QUIT");

  private static final String HELP =
      """
      A statement ends with ';' and may span lines. Some to try:

        CREATE TABLE orders (id BIGINT PRIMARY KEY NOT ENFORCED, status STRING);
        INSERT INTO orders VALUES (1, 'new'), (2, 'new');
        UPDATE orders SET status = 'paid' WHERE id = 1;
        SELECT * FROM orders;
        SELECT snapshot_id, committed_at, operation FROM orders.snapshots;
        SELECT * FROM orders /*+ OPTIONS('streaming'='true') */;   -- follows its changes
        SET 'sql-client.execution.result-mode'='table';            -- shows those as a live table
        SHOW TABLES;

      Tab          completes keywords, tables, columns, procedures and settings
      Up, Ctrl-R   go back through the history, and search it
      Ctrl-C       cancels the running statement, or clears the input
      CLEAR        clears the screen
      EXIT         leaves, as Ctrl-D does
      """;

  private final Terminal terminal;
  private final LineReader editor;

  public Shell(
      Terminal terminal, Supplier<SessionNames> names, @Nullable Path history, boolean coloured) {
    this.terminal = terminal;
    LineReaderBuilder builder =
        LineReaderBuilder.builder()
            .terminal(terminal)
            .parser(new ShellParser())
            .completer(new Completion(names))
            .history(new ShellHistory())
            .variable(LineReader.SECONDARY_PROMPT_PATTERN, "   -> ")
            .completionMatcher(new Completion.UnquotedNameMatcher())
            .option(LineReader.Option.HISTORY_IGNORE_SPACE, false)
            // Otherwise a '!' or a backslash in a statement would be expanded from the history.
            .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true);
    if (history != null) {
      builder.variable(LineReader.HISTORY_FILE, history);
    }
    if (!coloured) {
      builder
          .variable(LineReader.COMPLETION_STYLE_STARTING, "bold")
          .variable(LineReader.COMPLETION_STYLE_LIST_STARTING, "bold")
          .variable(LineReader.COMPLETION_STYLE_LIST_BACKGROUND, "bg:default");
    }
    this.editor = builder.build();
  }

  /** Runs each statement until the user exits. The runner returns whether it succeeded. */
  public void run(Predicate<ScriptStatement> runner) {
    say("Thaw SQL. End a statement with ';'. HELP shows examples, and EXIT leaves.\n");
    while (true) {
      String text;
      try {
        text = editor.readLine("thaw> ");
      } catch (UserInterruptException e) {
        continue;
      } catch (EndOfFileException e) {
        return;
      }
      Deque<ScriptStatement> waiting = new ArrayDeque<>(ShellParser.statementsOf(text));
      while (!waiting.isEmpty()) {
        ScriptStatement statement = waiting.remove();
        String command = statement.sql().toUpperCase(Locale.ROOT);
        if (command.equals("EXIT") || command.equals("QUIT")) {
          return;
        } else if (command.equals("HELP")) {
          say(HELP);
        } else if (command.equals("CLEAR")) {
          terminal.puts(InfoCmp.Capability.clear_screen);
        } else if (!runWithoutEcho(runner, statement) && !waiting.isEmpty()) {
          // Statements that were pasted after it may depend on it.
          say("Skipped the " + Text.count(waiting.size(), "statement") + " after it.\n");
          break;
        }
      }
    }
  }

  /** Turns echo off, because typed-ahead keys would move the cursor away from the status. */
  private boolean runWithoutEcho(Predicate<ScriptStatement> runner, ScriptStatement statement) {
    boolean echoed = terminal.echo(false);
    try {
      return runner.test(statement);
    } finally {
      terminal.echo(echoed);
    }
  }

  private void say(String text) {
    terminal.writer().print(text);
    terminal.flush();
  }
}
