package dev.thaw.cli.internal.sql;

import dev.thaw.cli.internal.input.TextDecoder;
import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.syntax.Tokenizer;
import dev.thaw.flink.sql.internal.syntax.Tokenizer.Kind;
import dev.thaw.flink.sql.internal.syntax.Tokenizer.Token;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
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
  private static final Pattern BARE_LINE_FEED = Pattern.compile("(?<!\r)\n");

  private final Tokenizer tokens;
  private final Deque<Token> readAhead = new ArrayDeque<>();
  private boolean insideStatement;

  /** The last line break outside quotes; null before the first. */
  private @Nullable String lineEnd;

  public StatementReader(Reader script) {
    this.tokens = new Tokenizer(script);
  }

  /** Reads a whole script at once, so that an encoding error stops it before any statement runs. */
  public static String readFile(Path file) {
    char[] buffer = {};
    try {
      byte[] bytes = Files.readAllBytes(file);
      buffer = new char[bytes.length];
      int length = IOUtils.read(TextDecoder.open(new ByteArrayInputStream(bytes)), buffer);
      String text = new String(buffer, 0, length);
      // lineEnd() cannot tell how lines end if the only line breaks are inside strings.
      return BARE_LINE_FEED.matcher(text).find() ? text : text.replace("\r\n", "\n");
    } catch (CharacterCodingException e) {
      // The buffer holds the text before the invalid bytes.
      int line = 1 + StringUtils.countMatches(new String(buffer), '\n');
      throw new InvalidInputException(
          "The script " + file + " is not UTF-8 text, at line " + line + ". Save it as UTF-8.", e);
    } catch (IOException e) {
      String cause =
          !Files.exists(file)
              ? "it does not exist"
              : Files.isDirectory(file) ? "it is a folder" : e.toString();
      throw new InvalidInputException("Cannot read the script " + file + ": " + cause + ".", e);
    }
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
