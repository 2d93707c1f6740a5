package dev.thaw.cli.internal.sql;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.syntax.Tokenizer;
import dev.thaw.flink.sql.internal.syntax.Tokenizer.Kind;
import dev.thaw.flink.sql.internal.syntax.Tokenizer.Token;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Gives each statement of a script as soon as it is complete. A statement set is one statement. */
public final class StatementReader {
  private static final List<String> SET_OPENING = List.of("STATEMENT", "SET", "BEGIN");

  /** The SQL client's older way to open a set, which Flink itself does not run. */
  private static final List<String> CLIENT_SET_OPENING = List.of("BEGIN", "STATEMENT", "SET");

  private final Tokenizer tokens;
  private boolean insideStatement;

  public StatementReader(Reader script) {
    this.tokens = new Tokenizer(script);
  }

  /** Whether {@link #next} has read the start of a statement and not yet its end. */
  public boolean isInsideStatement() {
    return insideStatement;
  }

  /** Null at the end of the script. The last statement needs no semicolon. */
  public @Nullable Statement next() throws IOException {
    insideStatement = false;
    Token first = tokens.next();
    while (first != null && (isBlank(first) || first.kind() == Kind.SEMICOLON)) {
      first = tokens.next();
    }
    if (first == null) {
      return null;
    }
    insideStatement = true;
    StringBuilder sql = new StringBuilder();
    // The last few tokens since a semicolon.
    List<String> recent = new ArrayList<>();
    boolean inSet = false;
    for (Token token = first; token != null; token = tokens.next()) {
      if (token.kind() == Kind.SEMICOLON) {
        if (!inSet && recent.equals(CLIENT_SET_OPENING)) {
          String lineBreaks = "\n".repeat(token.line() - first.line());
          sql = new StringBuilder("EXECUTE STATEMENT SET BEGIN " + lineBreaks);
          inSet = true;
          recent.clear();
          continue;
        } else if (!inSet || recent.equals(List.of("END"))) {
          break;
        }
        recent.clear();
      } else if (!isBlank(token)) {
        if (recent.size() == SET_OPENING.size()) {
          recent.remove(0);
        }
        recent.add(token.kind() == Kind.WORD ? token.text().toUpperCase(Locale.ROOT) : "");
        if (recent.equals(SET_OPENING)) {
          inSet = true;
          recent.clear();
        }
      }
      // Text pasted from a web page has no-break spaces, which Flink's parser rejects.
      boolean isOddSpace = token.kind() == Kind.SPACE && token.text().charAt(0) > ' ';
      sql.append(isOddSpace ? " " : token.text());
    }
    if (inSet && !recent.equals(List.of("END"))) {
      throw new InvalidInputException(
          "The statement set that starts on line " + first.line() + " has no END.");
    }
    return new Statement(sql.toString().stripTrailing(), first.line(), first.column());
  }

  private static boolean isBlank(Token token) {
    return token.kind() == Kind.SPACE || token.kind() == Kind.COMMENT;
  }
}
