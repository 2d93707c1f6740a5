package dev.thaw.flink.sql.internal.syntax;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.syntax.Tokenizer.Kind;
import dev.thaw.flink.sql.internal.syntax.Tokenizer.Token;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * A statement's tokens without spaces and comments, numbered from 0, and a cursor over them. Words
 * are matched in any letter case, and never match a string or a quoted name.
 */
public final class Tokens {
  private final List<String> texts = new ArrayList<>();
  private final List<Kind> kinds = new ArrayList<>();

  /** The spaces and comments before each token, and then those after the last. */
  private final List<List<Token>> gaps = new ArrayList<>();

  private int position;

  public Tokens(String sql) {
    Tokenizer tokenizer = new Tokenizer(new StringReader(sql));
    gaps.add(new ArrayList<>());
    try {
      for (Token token = tokenizer.next(); token != null; token = tokenizer.next()) {
        if (token.kind() == Kind.SPACE || token.kind() == Kind.COMMENT) {
          gaps.get(size()).add(token);
        } else {
          texts.add(token.text());
          kinds.add(token.kind());
          gaps.add(new ArrayList<>());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public int size() {
    return texts.size();
  }

  /** Empty outside the statement. */
  public String text(int index) {
    return index < 0 || index >= size() ? "" : texts.get(index);
  }

  public String upper(int index) {
    return text(index).toUpperCase(Locale.ROOT);
  }

  /** The tokens before {@code to}, with one space wherever there was any or a comment. */
  public String text(int from, int to) {
    StringBuilder text = new StringBuilder();
    for (int i = from; i < to; i++) {
      text.append(i == from || gaps.get(i).isEmpty() ? "" : " ").append(text(i));
    }
    return text.toString();
  }

  /** The spaces and comments before a token, or before the end. */
  public List<String> gapBefore(int index) {
    return gaps.get(index).stream().map(Token::text).toList();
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

  /** Whether these tokens, which are given with spaces between them, start at an index. */
  public boolean has(int index, String sequence) {
    int next = index;
    for (String word : sequence.split(" ", -1)) {
      if (!text(next++).equalsIgnoreCase(word)) {
        return false;
      }
    }
    return true;
  }

  public boolean at(String sequence) {
    return has(position, sequence);
  }

  /** Passes the first of these sequences that comes next, if any does. */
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
        || (!text(index).isEmpty() && kinds.get(index) == Kind.WORD && !isNumber(index));
  }

  public boolean isNumber(int index) {
    return text(index).matches("\\d+");
  }

  public boolean isString(int index) {
    return text(index).startsWith("'");
  }

  /** Takes a name. {@code what} is for the error. */
  public String name(String what) {
    if (!isName(position)) {
      throw expected(what);
    }
    return text(position).startsWith("`") ? unquoted() : text(position++);
  }

  /** Takes a name and those that follow it after dots. */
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
    return unquoted();
  }

  /** Takes a whole number, which may be negative. */
  public long number(String what) {
    int digits = at("-") ? position + 1 : position;
    String text = (at("-") ? "-" : "") + text(digits);
    if (!isNumber(digits) || new BigInteger(text).bitLength() >= Long.SIZE) {
      throw expected(what);
    }
    position = digits + 1;
    return Long.parseLong(text);
  }

  private String unquoted() {
    String text = text(position++);
    String quote = text.substring(0, 1);
    return text.substring(1, text.length() - 1).replace(quote + quote, quote);
  }

  /** Passes one token, or all up to the bracket that closes it. */
  public void skip() {
    int depth = 0;
    do {
      if (atEnd()) {
        throw expected("a closing bracket");
      }
      depth += at("(") || at("[") ? 1 : at(")") || at("]") ? -1 : 0;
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

  public static String quotedName(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  public static String quotedString(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
