package dev.thaw.flink.sql.internal.syntax;

import dev.thaw.error.InvalidInputException;
import java.io.IOException;
import java.io.PushbackReader;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/**
 * Splits SQL into tokens as Flink's parser does. It looks ahead by at most one character, so it can
 * read a statement while it is being typed.
 */
public final class Tokenizer {
  public enum Kind {
    SPACE,
    COMMENT,
    WORD,
    QUOTED,
    SEMICOLON,
    SYMBOL
  }

  /** A token with its exact text and where it starts. A hint counts as a comment. */
  public record Token(Kind kind, String text, int line, int column) {}

  private static final int END = -1;
  private static final int BYTE_ORDER_MARK = 0xfeff;

  private final PushbackReader in;
  private final StringBuilder text = new StringBuilder();
  private int line = 1;
  private int column = 1;
  private int previous = END;
  private boolean ended;

  public Tokenizer(Reader reader) {
    this.in = new PushbackReader(reader);
  }

  /** Returns the next token, or null at the end of the input. */
  public @Nullable Token next() throws IOException {
    text.setLength(0);
    int startLine = line;
    int startColumn = column;
    int first = take();
    return first == END
        ? null
        : new Token(finish(first, startLine), text.toString(), startLine, startColumn);
  }

  /**
   * Reads the raw text up to the next space or semicolon, without treating it as SQL. Returns an
   * empty string if a quote comes first.
   */
  public String nextBareText() throws IOException {
    text.setLength(0);
    if (peek() != '\'') {
      while (peek() != END && peek() != ';' && !Character.isWhitespace(peek())) {
        take();
      }
    }
    return text.toString();
  }

  private Kind finish(int first, int startLine) throws IOException {
    if (first == ';') {
      return Kind.SEMICOLON;
    } else if (first == '\r' && peek() == '\n') {
      take();
      return Kind.SPACE;
    } else if (Character.isWhitespace(first)
        || Character.isSpaceChar(first)
        || first == BYTE_ORDER_MARK) {
      // A script that was concatenated from several files can have byte order marks in the middle.
      return Kind.SPACE;
    } else if (first == '\'' || first == '`' || first == '"') {
      return quoted(first, false, startLine);
    } else if ((first == 'e' || first == 'E') && peek() == '\'') {
      return quoted(take(), true, startLine);
    } else if ((first == '-' || first == '/') && peek() == first) {
      while (peek() != END && peek() != '\n' && peek() != '\r') {
        take();
      }
      return Kind.COMMENT;
    } else if (first == '/' && peek() == '*') {
      take();
      while (takeWithin("comment", startLine) != '*' || peek() != '/') {
        // Everything up to the closing mark belongs to the comment.
      }
      take();
      return Kind.COMMENT;
    } else if (Character.isJavaIdentifierPart(first)) {
      while (peek() != END && Character.isJavaIdentifierPart(peek())) {
        take();
      }
      return Kind.WORD;
    }
    return Kind.SYMBOL;
  }

  private Kind quoted(int quote, boolean backslashEscapes, int startLine) throws IOException {
    String what = quote == '\'' ? "string" : "quoted name";
    while (true) {
      int next = takeWithin(what, startLine);
      if ((next == '\\' && backslashEscapes) || (next == quote && peek() == quote)) {
        takeWithin(what, startLine);
      } else if (next == quote) {
        return Kind.QUOTED;
      }
    }
  }

  private int takeWithin(String what, int startLine) throws IOException {
    int next = take();
    if (next == END) {
      throw new InvalidInputException(
          "The " + what + " that starts on line " + startLine + " is never closed.");
    }
    return next;
  }

  private int take() throws IOException {
    int next = read();
    if (next != END) {
      text.append((char) next);
      if (next == '\r' || next == '\n') {
        line += previous == '\r' && next == '\n' ? 0 : 1;
        column = 1;
      } else if (next != BYTE_ORDER_MARK) {
        column++;
      }
      previous = next;
    }
    return next;
  }

  private int peek() throws IOException {
    int next = read();
    if (next != END) {
      in.unread(next);
    }
    return next;
  }

  /** Remembers the end of the input, because a terminal reports it only once. */
  private int read() throws IOException {
    int next = ended ? END : in.read();
    ended = next == END;
    return next;
  }
}
