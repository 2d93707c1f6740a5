package dev.thaw.flink.sql.internal.syntax;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.syntax.Tokenizer.Kind;
import dev.thaw.flink.sql.internal.syntax.Tokenizer.Token;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * The tokens of a statement, numbered from 0 and without spaces and comments, and a cursor over
 * them. Words match in any letter case, and never match a string or a quoted name.
 */
public final class Tokens {
  private final List<Token> tokens = new ArrayList<>();

  /** The spaces and comments before each token. The last entry holds those after the last token. */
  private final List<List<String>> gaps = new ArrayList<>();

  private int position;

  public Tokens(String sql) {
    Tokenizer tokenizer = new Tokenizer(new StringReader(sql));
    gaps.add(new ArrayList<>());
    try {
      for (Token token = tokenizer.next(); token != null; token = tokenizer.next()) {
        if (token.kind() == Kind.SPACE || token.kind() == Kind.COMMENT) {
          gaps.get(size()).add(token.text());
        } else {
          tokens.add(token);
          gaps.add(new ArrayList<>());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public int size() {
    return tokens.size();
  }

  /** Returns a token's text, or an empty string if the index is outside the statement. */
  public String text(int index) {
    return index < 0 || index >= size() ? "" : tokens.get(index).text();
  }

  public String upper(int index) {
    return text(index).toUpperCase(Locale.ROOT);
  }

  /**
   * Joins the tokens up to {@code to}, exclusive. Each run of spaces and comments becomes one
   * space.
   */
  public String text(int from, int to) {
    StringBuilder text = new StringBuilder();
    for (int i = from; i < to; i++) {
      text.append(i == from || gaps.get(i).isEmpty() ? "" : " ").append(text(i));
    }
    return text.toString();
  }

  /** The spaces and comments before a token, or before the end. */
  public List<String> gapBefore(int index) {
    return Collections.unmodifiableList(gaps.get(index));
  }

  public int position() {
    return position;
  }

  public void seek(int index) {
    position = index;
  }

  public boolean atEnd() {
    return position >= size();
  }

  /** Whether any of these sequences of tokens, such as {@code "GROUP BY"}, starts at an index. */
  public boolean has(int index, String... sequences) {
    for (String sequence : sequences) {
      if (matches(index, sequence)) {
        return true;
      }
    }
    return false;
  }

  private boolean matches(int index, String sequence) {
    int next = index;
    for (String word : sequence.split(" ", -1)) {
      if (!text(next++).equalsIgnoreCase(word)) {
        return false;
      }
    }
    return true;
  }

  public boolean at(String... sequences) {
    return has(position, sequences);
  }

  /** Consumes the first of these sequences that comes next. Returns false if none does. */
  public boolean accept(String... sequences) {
    for (String sequence : sequences) {
      if (at(sequence)) {
        position += sequence.split(" ", -1).length;
        return true;
      }
    }
    return false;
  }

  public void expect(String sequence) {
    if (!accept(sequence)) {
      throw expected(sequence.matches("\\W") ? "'" + sequence + "'" : sequence);
    }
  }

  public boolean isName(int index) {
    return text(index).startsWith("`")
        || (!text(index).isEmpty() && tokens.get(index).kind() == Kind.WORD && !isNumber(index));
  }

  public boolean isNumber(int index) {
    return text(index).matches("\\d+");
  }

  public boolean isString(int index) {
    return text(index).startsWith("'");
  }

  /** Consumes a name. {@code what} describes the expected name in the error message. */
  public String name(String what) {
    if (!isName(position)) {
      throw expected(what);
    }
    return text(position).startsWith("`") ? unquote(text(position++)) : text(position++);
  }

  /** Consumes a dotted name such as {@code a.b.c}, and returns its parts. */
  public List<String> path(String what) {
    List<String> names = new ArrayList<>();
    do {
      names.add(name(what));
    } while (isName(position + 1) && accept("."));
    return names;
  }

  public String string(String what) {
    if (!isString(position)) {
      throw expected(what);
    }
    return unquote(text(position++));
  }

  /** Consumes an integer, which may be negative. */
  public long number(String what) {
    int digits = at("-") ? position + 1 : position;
    String text = (at("-") ? "-" : "") + text(digits);
    if (!isNumber(digits) || new BigInteger(text).bitLength() >= Long.SIZE) {
      throw expected(what);
    }
    position = digits + 1;
    return Long.parseLong(text);
  }

  /** Consumes one token. After an opening bracket, it also consumes all up to the closing one. */
  public void skip() {
    int depth = 0;
    do {
      if (atEnd()) {
        throw expected("a closing bracket");
      }
      depth += at("(", "[") ? 1 : at(")", "]") ? -1 : 0;
      position++;
    } while (depth > 0);
  }

  public InvalidInputException expected(String what) {
    return new InvalidInputException(
        "Expected "
            + what
            + (position == 0 ? "" : " after \"" + text(Math.max(0, position - 4), position) + "\"")
            + (atEnd() ? ", but nothing follows." : ", but found \"" + text(position) + "\"."));
  }

  /** Removes the quotes around a string or name, and undoubles those inside it. */
  public static String unquote(String token) {
    String quote = token.substring(0, 1);
    return token.substring(1, token.length() - 1).replace(quote + quote, quote);
  }

  public static String quotedName(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  public static String quotedPath(List<String> names) {
    return names.stream().map(Tokens::quotedName).collect(Collectors.joining("."));
  }

  public static String quotedString(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
