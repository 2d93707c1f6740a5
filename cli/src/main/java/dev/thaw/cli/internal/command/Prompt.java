package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.sql.StatementReader;
import java.io.BufferedReader;
import java.io.FilterReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Reader;

/** Standard input, with a prompt before each line if a person types it. */
final class Prompt extends FilterReader {
  private final PrintWriter terminal;
  private final boolean shown;
  private final StatementReader statements = new StatementReader(this);
  private boolean atLineStart = true;

  Prompt(Reader input, PrintWriter terminal, boolean shown) {
    super(new BufferedReader(input));
    this.terminal = terminal;
    this.shown = shown;
  }

  StatementReader statements() {
    return statements;
  }

  /** The tokenizer reads one character at a time. */
  @Override
  public int read() throws IOException {
    if (shown && atLineStart) {
      terminal.print(statements.isInsideStatement() ? "   -> " : "thaw> ");
      terminal.flush();
    }
    int next = super.read();
    atLineStart = next == '\n';
    if (shown && next < 0) {
      terminal.println();
    }
    return next;
  }
}
