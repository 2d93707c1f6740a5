package dev.thaw.cli.internal.shell;

import dev.thaw.cli.internal.sql.ScriptStatement;
import dev.thaw.cli.internal.sql.StatementReader;
import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jline.reader.EOFError;
import org.jline.reader.ParsedLine;
import org.jline.reader.impl.DefaultParser;

/** Tells the line editor when the input is complete, and which word is being typed. */
final class ShellParser extends DefaultParser {
  /** A name with its qualifiers, or the start of a quoted setting. */
  private static final Pattern WORD =
      Pattern.compile("(?:'[\\w.-]*|(?:`[^`\\n]*`|[\\p{L}\\p{N}_$.])*+(?:`[^`\\n]*)?)");

  @Override
  public ParsedLine parse(String text, int cursor, ParseContext context) {
    if (context == ParseContext.ACCEPT_LINE && !isComplete(text)) {
      throw new EOFError(-1, cursor, "The statement has no semicolon yet");
    }
    String before = text.substring(text.lastIndexOf('\n', cursor - 1) + 1, cursor);
    String word =
        WORD.matcher(before)
            .results()
            .filter(match -> match.end() == before.length())
            .findFirst()
            .map(MatchResult::group)
            .orElse("");
    int length = word.length();
    return new ArgumentList(text, List.of(word), 0, length, cursor, null, length, length) {
      /** A candidate already has the back-quotes that it needs. */
      @Override
      public CharSequence escape(CharSequence candidate, boolean complete) {
        return candidate;
      }
    };
  }

  /** A backslash is ordinary text in SQL. */
  @Override
  public boolean isEscapeChar(char character) {
    return false;
  }

  private static boolean isComplete(String text) {
    try {
      List<ScriptStatement> statements = statementsOf(text);
      if (statements.isEmpty()) {
        return true;
      }
      Tokens last = new Tokens(statements.get(statements.size() - 1).sql());
      return (statements.size() == 1 && last.size() == 1 && Shell.COMMANDS.contains(last.upper(0)))
          // After a semicolon, more text starts another statement.
          || statementsOf(text + "\nmore").size() > statements.size();
    } catch (InvalidInputException e) {
      // A string, a comment or a statement set is still open.
      return false;
    }
  }

  /** Splits the input into statements. Each counts its lines from its own start. */
  static List<ScriptStatement> statementsOf(String text) {
    StatementReader reader = new StatementReader(new StringReader(text));
    List<ScriptStatement> statements = new ArrayList<>();
    try {
      for (ScriptStatement next = reader.next(); next != null; next = reader.next()) {
        statements.add(new ScriptStatement(next.sql(), 1, 1));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return statements;
  }
}
