package dev.thaw.cli.internal.sql;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.syntax.Tokenizer;
import dev.thaw.flink.sql.internal.syntax.Tokenizer.Kind;
import dev.thaw.flink.sql.internal.syntax.Tokenizer.Token;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Splits a script into statements, and returns each as soon as it is complete. A statement set
 * counts as one statement.
 */
public final class StatementReader {
  private static final List<String> SET_OPENING = List.of("STATEMENT", "SET", "BEGIN");

  /** The SQL client's older way to open a set, which Flink itself does not run. */
  private static final List<String> CLIENT_SET_OPENING = List.of("BEGIN", "STATEMENT", "SET");

  private static final Pattern BARE_SET = Pattern.compile("(?i)SET\\s+[^'\\s=]+\\s*");

  private final Tokenizer tokens;
  private final Deque<Token> readAhead = new ArrayDeque<>();
  private boolean insideStatement;

  /** The last line break outside quotes; null before the first. */
  private @Nullable String lineEnd;

  public StatementReader(Reader script) {
    this.tokens = new Tokenizer(script);
  }

  /** Whether {@link #next} has read the start of a statement and not yet its end. */
  public boolean isInsideStatement() {
    return insideStatement;
  }

  /** Returns null at the end of the script. The last statement needs no semicolon. */
  public @Nullable ScriptStatement next() throws IOException {
    insideStatement = false;
    Token first = nextToken();
    while (first != null && (isBlank(first) || first.kind() == Kind.SEMICOLON)) {
      first = nextToken();
    }
    if (first == null) {
      return null;
    }
    insideStatement = true;
    StringBuilder sql = new StringBuilder();
    // The last few tokens since a semicolon.
    List<String> recent = new ArrayList<>();
    boolean inSet = false;
    for (Token token = first; token != null; token = nextToken()) {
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
      if (token.text().equals("=") && BARE_SET.matcher(sql).matches()) {
        sql = new StringBuilder(quotedSet(sql.substring("SET".length()).strip()));
        continue;
      }
      // Text pasted from a web page has no-break spaces, which Flink's parser rejects.
      boolean isOddSpace = token.kind() == Kind.SPACE && token.text().charAt(0) > ' ';
      sql.append(isOddSpace ? " " : token.text());
    }
    if (inSet && !recent.equals(List.of("END"))) {
      throw new InvalidInputException(
          "The statement set that starts on line " + first.line() + " has no END.");
    }
    String text = sql.toString().stripTrailing();
    // A multi-line string must have the same value whichever system saved the script.
    return new ScriptStatement(
        text.contains("\r") ? text.replace(lineEnd(), "\n") : text, first.line(), first.column());
  }

  /**
   * Adds quotes to the short form {@code SET key=value}. The value is read as raw text, so that the
   * slashes of {@code file:///x} do not start a comment.
   */
  private String quotedSet(String key) throws IOException {
    String start = "SET " + Tokens.quotedString(key) + "=";
    if (!readAhead.isEmpty()) {
      throw new InvalidInputException("Write SET '" + key + "'='value', with quotes.");
    }
    while (readAhead.isEmpty()) {
      String value = tokens.nextBareText();
      if (!value.isEmpty()) {
        return start + Tokens.quotedString(value);
      }
      Token next = read();
      if (next == null) {
        break;
      } else if (next.kind() != Kind.SPACE) {
        readAhead.add(next);
      }
    }
    return start;
  }

  /** A line break inside quotes may be data, so only one outside them shows how lines end. */
  private String lineEnd() throws IOException {
    while (lineEnd == null) {
      Token next = read();
      if (next == null) {
        return "\n";
      }
      readAhead.add(next);
    }
    return lineEnd;
  }

  private @Nullable Token nextToken() throws IOException {
    return readAhead.isEmpty() ? read() : readAhead.poll();
  }

  private @Nullable Token read() throws IOException {
    Token token = tokens.next();
    if (token != null && StringUtils.equalsAny(token.text(), "\n", "\r\n", "\r")) {
      lineEnd = token.text();
    }
    return token;
  }

  private static boolean isBlank(Token token) {
    return token.kind() == Kind.SPACE || token.kind() == Kind.COMMENT;
  }
}
