package dev.thaw.cli.internal.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.cli.internal.sql.StatementReader;
import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;

/** Reads what a person types on a terminal without line editing, and prompts for each line. */
final class Prompt extends FilterReader {
  private final PrintWriter terminal;

  private final StatementReader statements = new StatementReader(this);
  private boolean atLineStart = true;

  Prompt(InputStream input, PrintWriter terminal) {
    super(new InputStreamReader(input, UTF_8.newDecoder()));
    this.terminal = terminal;
  }

  StatementReader statements() {
    return statements;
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
