package dev.thaw.cli.internal.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.cli.internal.input.TextDecoder;
import dev.thaw.cli.internal.output.Format;
import dev.thaw.cli.internal.output.Screen;
import dev.thaw.cli.internal.resume.CheckpointFolder;
import dev.thaw.cli.internal.script.ResumedScript;
import dev.thaw.cli.internal.shell.Shell;
import dev.thaw.cli.internal.shell.ShellHistory;
import dev.thaw.cli.internal.sql.ScriptStatement;
import dev.thaw.cli.internal.sql.SqlSession;
import dev.thaw.cli.internal.sql.StatementReader;
import dev.thaw.error.InvalidInputException;
import java.io.BufferedReader;
import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "sql",
    description = "Run Flink SQL on embedded Flink: a script, or without -f and -e a shell.",
    footer = {
      "  thaw sql",
      "  thaw sql -e \"CREATE TABLE orders AS SELECT 1 AS id, 'new' AS status\"",
      "  thaw sql -e 'SELECT * FROM orders.snapshots' --format json",
      "  thaw sql -f pipeline.sql --checkpoints state",
      "  thaw sql -f pipeline.sql --jar connector.jar --warehouse /data/lake"
    })
final class SqlCommand extends FlinkCommand {
  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "Run the statements in this file.")
  @Nullable Path file;

  @Option(
      names = {"-e", "--execute"},
      paramLabel = "SQL",
      description = "Run these statements.")
  @Nullable String sql;

  @Option(
      names = "--jar",
      paramLabel = "JAR",
      description = "A jar of connectors, formats or functions. Repeatable; the earlier one wins.")
  List<Path> jars = new ArrayList<>();

  @Option(
      names = "--checkpoints",
      paramLabel = "DIR",
      description = "Keep progress here, so that the same command goes on after Ctrl-C or a kill.")
  @Nullable String checkpoints;

  @Option(names = "--format", paramLabel = "FORMAT", description = "table (default), json or csv.")
  Format format = Format.TABLE;

  @Override
  boolean reservesOutput() {
    return format != Format.TABLE;
  }

  @Override
  int run() throws IOException {
    if (format == Format.DEBEZIUM_JSON) {
      throw Format.notForRows();
    } else if (file != null && sql != null) {
      throw new InvalidInputException("Both -f and -e are given. Leave one out.");
    }
    String script = file == null ? sql : StatementReader.readFile(file);
    Streams streams = thaw.streams();
    boolean interactive = script == null && streams.terminal();
    if (interactive && checkpoints != null) {
      throw new InvalidInputException(
          "--checkpoints needs a script that can run again, so it does not work in the shell. Give"
              + " the statements with -f or -e.");
    } else if (interactive && streams.out().screen().exists()) {
      return runShell(streams.out().screen());
    }
    StatementReader statements =
        script != null
            ? new StatementReader(new StringReader(script))
            : interactive
                ? new Prompt(streams.in(), streams.err()).statements
                : new StatementReader(new BufferedReader(TextDecoder.open(streams.in())));
    try (CheckpointFolder folder =
            checkpoints == null ? null : CheckpointFolder.open(checkpoints, "sql");
        SqlSession session = new SqlSession(thaw.catalogOptions(), jars)) {
      ResumedScript resumed =
          folder == null
              ? null
              : new ResumedScript(folder, session, thaw.catalogOptions(), thaw::note);
      StatementRunner runner = new StatementRunner(thaw, session, format, null, resumed);
      for (ScriptStatement next = statements.next(); next != null; next = statements.next()) {
        if (next.sql().matches("(?i)quit|exit")) {
          break;
        }
        int status =
            interactive
                ? runner.run(new ScriptStatement(next.sql(), 1, 1), "")
                : runner.run(
                    next, (file == null ? "line " : file + ", line ") + next.line() + ": ");
        if (status != 0 && (!interactive || status == ThawCommand.PIPE_CLOSED)) {
          return status;
        }
      }
      if (resumed != null) {
        resumed.end();
      }
      return 0;
    } catch (CharacterCodingException e) {
      throw new InvalidInputException(
          "Standard input is not UTF-8 text. Convert it, as with iconv.", e);
    }
  }

  private int runShell(Screen screen) throws IOException {
    try (SqlSession session = new SqlSession(thaw.catalogOptions(), jars);
        Terminal terminal = openTerminal()) {
      terminal.handle(Terminal.Signal.INT, signal -> CtrlC.pressedInShell());
      // Flink's planner loads while the first statement is typed.
      CompletableFuture<?> unused = CompletableFuture.runAsync(session::names);
      StatementRunner runner = new StatementRunner(thaw, session, format, terminal::getRows, null);
      new Shell(terminal, session::names, ShellHistory.file(System.getenv()), screen.isColoured())
          .run(statement -> runner.run(statement, "") == 0);
      return 0;
    }
  }

  /** Grapheme detection is off, because querying the terminal would swallow typed-ahead input. */
  private static Terminal openTerminal() throws IOException {
    return TerminalBuilder.builder().system(true).encoding(UTF_8).graphemeCluster(false).build();
  }

  /** Reads what a person types on a terminal without line editing, and prompts for each line. */
  private static final class Prompt extends FilterReader {
    private final PrintWriter terminal;
    private final StatementReader statements = new StatementReader(this);
    private boolean atLineStart = true;

    Prompt(InputStream input, PrintWriter terminal) {
      super(new InputStreamReader(input, UTF_8.newDecoder()));
      this.terminal = terminal;
    }

    /** The tokenizer calls only this method, since it reads one character at a time. */
    @Override
    public int read() throws IOException {
      if (atLineStart) {
        terminal.print(statements.isInsideStatement() ? "   -> " : "thaw> ");
        terminal.flush();
      }
      int next = super.read();
      atLineStart = next == '\n';
      if (next < 0) {
        terminal.println();
      }
      return next;
    }
  }
}
