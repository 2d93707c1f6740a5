package dev.thaw.flink.sql.internal.filter;

import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.flink.sql.internal.syntax.Tokenizer;
import dev.thaw.flink.sql.internal.syntax.Tokenizer.Token;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads the text of a condition on columns and literals. What it cannot express exactly, it
 * refuses.
 */
public final class WhereParser {
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,3})?");
  private static final Pattern PREFIX = Pattern.compile("[^%_\\\\]*%?");
  private static final int MAX_TOKENS_OF_NUMBER = 6;
  private static final int MAX_DEPTH = 200;
  private static final Map<String, Relation> RELATIONS =
      Map.of(
          "=",
          Relation.EQUAL,
          "==",
          Relation.EQUAL,
          "<>",
          Relation.NOT_EQUAL,
          "!=",
          Relation.NOT_EQUAL,
          "<",
          Relation.LESS,
          "<=",
          Relation.LESS_OR_EQUAL,
          ">",
          Relation.GREATER,
          ">=",
          Relation.GREATER_OR_EQUAL);

  /**
   * The left side of a test.
   *
   * @param field gives the type in which literals are read
   * @param date null unless a timestamp is cast to a date
   */
  private record Operand(String column, Field field, @Nullable DateOfColumn date) {
    Filter compare(Relation relation, Object value) {
      return date == null ? relation.to(column, value) : date.compare(relation, (LocalDate) value);
    }

    Filter in(List<Object> values) {
      return date == null
          ? Filter.in(column, values)
          : new Filter.Or(values.stream().map(value -> compare(Relation.EQUAL, value)).toList());
    }
  }

  private final String text;
  private final Schema schema;
  private final ZoneId zone;
  private final boolean exact;
  private final List<Token> tokens = new ArrayList<>();
  private int position;
  private int depth;

  private WhereParser(String text, Schema schema, ZoneId zone, boolean exact) {
    this.exact = exact;
    this.text = text;
    this.schema = schema;
    this.zone = zone;
    Tokenizer tokenizer = new Tokenizer(new StringReader(text));
    try {
      for (Token token = tokenizer.next(); token != null; token = tokenizer.next()) {
        tokens.add(token);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** {@code zone} is that of times without an offset. */
  public static Filter parse(String text, Schema schema, ZoneId zone) {
    return new WhereParser(text, schema, zone, false).whole();
  }

  /**
   * For a condition that decides which rows are removed. It also refuses a literal that SQL might
   * convert in another way than reading it as a value of the column's type.
   */
  public static Filter parseExactly(String text, Schema schema, ZoneId zone) {
    return new WhereParser(text, schema, zone, true).whole();
  }

  private Filter whole() {
    Filter filter = or();
    if (peek() != null) {
      throw expected("AND or OR");
    }
    return filter;
  }

  private Filter or() {
    List<Filter> parts = new ArrayList<>();
    do {
      parts.add(and());
    } while (accept("OR"));
    return new Filter.Or(parts);
  }

  private Filter and() {
    List<Filter> parts = new ArrayList<>();
    do {
      parts.add(factor());
    } while (accept("AND"));
    return new Filter.And(parts);
  }

  private Filter factor() {
    if (++depth > MAX_DEPTH) {
      throw expected("less nesting");
    }
    Filter filter;
    if (accept("NOT")) {
      filter = factor().negate();
    } else if (accept("(")) {
      filter = or();
      require(")");
    } else {
      filter = accept("TRUE") ? Filter.all() : accept("FALSE") ? Filter.all().negate() : test();
    }
    depth--;
    return filter;
  }

  private Filter test() {
    boolean cast = acceptCast();
    String column = name();
    while (accept(".")) {
      column += "." + name();
    }
    Operand operand = cast ? dateOf(column) : new Operand(column, schema.field(column), null);

    Relation relation = relation();
    if (relation != null) {
      return operand.compare(relation, literal(operand.field()));
    } else if (accept("IS")) {
      boolean negated = accept("NOT");
      require("NULL");
      return negated ? Filter.isNull(column).negate() : Filter.isNull(column);
    }
    return accept("NOT") ? wordTest(operand).negate() : wordTest(operand);
  }

  /** A column may be named "cast" too. */
  private boolean acceptCast() {
    int start = position;
    if (accept("CAST") && accept("(")) {
      return true;
    }
    position = start;
    return false;
  }

  private Operand dateOf(String column) {
    require("AS");
    require("DATE");
    require(")");
    Field field = schema.field(column);
    return switch (field.type().kind()) {
      case DATE -> new Operand(column, field, null);
      case TIMESTAMP, TIMESTAMP_NS, TIMESTAMPTZ, TIMESTAMPTZ_NS ->
          new Operand(
              column,
              Field.optional("CAST(" + column + " AS DATE)", Types.DATE),
              new DateOfColumn(column, field.type(), zone));
      default -> throw expected("a timestamp in the CAST that ends");
    };
  }

  private Filter wordTest(Operand operand) {
    String column = operand.column();
    Field field = operand.field();
    if (accept("IN")) {
      require("(");
      List<Object> values = new ArrayList<>();
      do {
        values.add(literal(field));
      } while (accept(","));
      require(")");
      return operand.in(values);
    } else if (accept("BETWEEN")) {
      Object low = literal(field);
      require("AND");
      return operand
          .compare(Relation.GREATER_OR_EQUAL, low)
          .and(operand.compare(Relation.LESS_OR_EQUAL, literal(field)));
    } else if (accept("LIKE")) {
      String pattern = string();
      if (pattern == null || !PREFIX.matcher(pattern).matches()) {
        throw expected("a pattern whose only wildcard is a final %");
      }
      return pattern.endsWith("%")
          ? Filter.startsWith(column, pattern.substring(0, pattern.length() - 1))
          : Filter.equal(column, pattern);
    } else if (field.type().equals(Types.BOOLEAN)) {
      return Filter.equal(column, true);
    }
    throw expected("a comparison");
  }

  private String name() {
    Token token = peek();
    boolean quoted = token != null && token.text().startsWith("`");
    if (token == null
        || !(quoted
            || (token.kind() == Tokenizer.Kind.WORD
                && !Character.isDigit(token.text().charAt(0))))) {
      throw expected("a column");
    }
    position++;
    if (!quoted && accept("(")) {
      throw expected("a column, and no function,");
    }
    return quoted ? unquoted(token) : token.text();
  }

  private @Nullable Relation relation() {
    String symbol = take(2, RELATIONS::containsKey);
    return symbol == null ? null : RELATIONS.get(symbol);
  }

  private Object literal(Field column) {
    String number = take(MAX_TOKENS_OF_NUMBER, NUMBER.asMatchPredicate());
    String word =
        number != null ? number : take(1, candidate -> candidate.matches("(?i)true|false"));
    String form = number != null ? "number" : "boolean";
    if (word == null) {
      // The column's type says how the text is read.
      String prefix = take(1, candidate -> candidate.matches("(?i)date|time|timestamp|x"));
      form = prefix == null ? "string" : prefix.toLowerCase(Locale.ROOT);
      word = string();
    }
    if (word == null) {
      throw expected("a literal other than NULL");
    }
    return exact ? Literals.exactly(form, word, column, zone) : Literals.of(word, column, zone);
  }

  /** Spark's users write strings in either kind of quotes. */
  private @Nullable String string() {
    Token token = peek();
    if (token == null || !(token.text().startsWith("'") || token.text().startsWith("\""))) {
      return null;
    }
    position++;
    return unquoted(token);
  }

  private static String unquoted(Token token) {
    String quote = token.text().substring(0, 1);
    return token.text().substring(1, token.text().length() - 1).replace(quote + quote, quote);
  }

  /** Takes the longest run of up to {@code limit} neighbouring tokens that passes. */
  private @Nullable String take(int limit, Predicate<String> passes) {
    peek();
    for (int end = Math.min(position + limit, tokens.size()); end > position; end--) {
      String joined =
          tokens.subList(position, end).stream().map(Token::text).collect(Collectors.joining());
      if (passes.test(joined)) {
        position = end;
        return joined;
      }
    }
    return null;
  }

  private boolean accept(String word) {
    return take(1, word::equalsIgnoreCase) != null;
  }

  private void require(String word) {
    if (!accept(word)) {
      throw expected(word);
    }
  }

  private @Nullable Token peek() {
    while (position < tokens.size()
        && (tokens.get(position).kind() == Tokenizer.Kind.SPACE
            || tokens.get(position).kind() == Tokenizer.Kind.COMMENT)) {
      position++;
    }
    return position < tokens.size() ? tokens.get(position) : null;
  }

  private InvalidInputException expected(String what) {
    Token token = peek();
    return new InvalidInputException(
        "Cannot read the condition \""
            + text
            + "\": expected "
            + what
            + " at "
            + (token == null ? "its end" : "'" + token.text() + "'")
            + ". Compare a column or CAST(column AS DATE), on the left, with literals by =, <>, <,"
            + " <=, >, >=, IN, BETWEEN, LIKE 'prefix%' or IS NULL, and join such tests by AND, OR"
            + " and NOT.");
  }
}
