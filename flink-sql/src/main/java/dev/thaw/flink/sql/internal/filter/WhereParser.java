package dev.thaw.flink.sql.internal.filter;

import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses a SQL condition that compares columns with literals. It refuses any condition that a
 * {@link Filter} cannot express exactly.
 */
public final class WhereParser {
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,3})?");
  private static final Pattern PREFIX = Pattern.compile("[^%_\\\\]*%?");
  private static final int MAX_TOKENS_OF_NUMBER = 6;
  private static final int MAX_DEPTH = 200;

  /**
   * The left side of a comparison.
   *
   * @param field gives the type as which literals are parsed
   * @param date null unless a timestamp column is cast to a date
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
  private final Tokens tokens;
  private int depth;

  private WhereParser(String text, Schema schema, ZoneId zone, boolean exact) {
    this.exact = exact;
    this.text = text;
    this.schema = schema;
    this.zone = zone;
    this.tokens = new Tokens(text);
  }

  /** Parses a condition. Times without an offset are in {@code zone}. */
  public static Filter parse(String text, Schema schema, ZoneId zone) {
    return new WhereParser(text, schema, zone, false).whole();
  }

  /**
   * Parses a condition that decides which rows are removed. It also refuses a literal that SQL
   * might convert differently than by parsing it as a value of the column's type.
   */
  public static Filter parseExactly(String text, Schema schema, ZoneId zone) {
    return new WhereParser(text, schema, zone, true).whole();
  }

  private Filter whole() {
    Filter filter = or();
    if (!tokens.atEnd()) {
      throw expected("AND or OR");
    }
    return filter;
  }

  private Filter or() {
    List<Filter> parts = new ArrayList<>();
    do {
      parts.add(and());
    } while (tokens.accept("OR"));
    return new Filter.Or(parts);
  }

  private Filter and() {
    List<Filter> parts = new ArrayList<>();
    do {
      parts.add(factor());
    } while (tokens.accept("AND"));
    return new Filter.And(parts);
  }

  private Filter factor() {
    if (++depth > MAX_DEPTH) {
      throw expected("less nesting");
    }
    Filter filter;
    if (tokens.accept("NOT")) {
      filter = factor().negate();
    } else if (tokens.accept("(")) {
      filter = or();
      require(")");
    } else {
      filter =
          tokens.accept("TRUE")
              ? Filter.all()
              : tokens.accept("FALSE") ? Filter.all().negate() : test();
    }
    depth--;
    return filter;
  }

  private Filter test() {
    boolean cast = tokens.accept("CAST (");
    String column = name();
    while (tokens.accept(".")) {
      column += "." + name();
    }
    Operand operand = cast ? dateOf(column) : new Operand(column, schema.field(column), null);

    Relation relation = relation();
    if (relation != null) {
      return operand.compare(relation, literal(operand.field()));
    } else if (tokens.accept("IS")) {
      boolean negated = tokens.accept("NOT");
      require("NULL");
      return negated ? Filter.isNull(column).negate() : Filter.isNull(column);
    }
    return tokens.accept("NOT") ? wordTest(operand).negate() : wordTest(operand);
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
    if (tokens.accept("IN")) {
      require("(");
      List<Object> values = new ArrayList<>();
      do {
        values.add(literal(field));
      } while (tokens.accept(","));
      require(")");
      return operand.in(values);
    } else if (tokens.accept("BETWEEN")) {
      Object low = literal(field);
      require("AND");
      return operand
          .compare(Relation.GREATER_OR_EQUAL, low)
          .and(operand.compare(Relation.LESS_OR_EQUAL, literal(field)));
    } else if (tokens.accept("LIKE")) {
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
    if (!tokens.isName(tokens.position())) {
      throw expected("a column");
    }
    String name = tokens.name("a column");
    if (tokens.accept("(")) {
      throw expected("a column, and no function,");
    }
    return name;
  }

  private @Nullable Relation relation() {
    return switch (Objects.toString(take(2, symbol -> symbol.matches("[<>=]=?|<>|!=")), "")) {
      case "=", "==" -> Relation.EQUAL;
      case "<>", "!=" -> Relation.NOT_EQUAL;
      case "<" -> Relation.LESS;
      case "<=" -> Relation.LESS_OR_EQUAL;
      case ">" -> Relation.GREATER;
      case ">=" -> Relation.GREATER_OR_EQUAL;
      default -> null;
    };
  }

  private Object literal(Field column) {
    String number = take(MAX_TOKENS_OF_NUMBER, NUMBER.asMatchPredicate());
    String word =
        number != null ? number : take(1, candidate -> candidate.matches("(?i)true|false"));
    String form = number != null ? "number" : "boolean";
    if (word == null) {
      // The column's type, not this keyword, decides how the text is parsed.
      String prefix = take(1, candidate -> candidate.matches("(?i)date|time|timestamp|x"));
      form = prefix == null ? "string" : prefix.toLowerCase(Locale.ROOT);
      word = string();
    }
    if (word == null) {
      throw expected("a literal other than NULL");
    }
    return exact ? Literals.exactly(form, word, column, zone) : Literals.of(word, column, zone);
  }

  /** Consumes a string in single quotes or, as Spark allows, in double quotes. */
  private @Nullable String string() {
    String quoted = take(1, token -> token.startsWith("'") || token.startsWith("\""));
    return quoted == null ? null : Tokens.unquote(quoted);
  }

  /** Consumes the longest run of up to {@code limit} tokens whose joined text matches. */
  private @Nullable String take(int limit, Predicate<String> matches) {
    int start = tokens.position();
    for (int end = Math.min(start + limit, tokens.size()); end > start; end--) {
      String joined = tokens.text(start, end);
      if (matches.test(joined)) {
        tokens.seek(end);
        return joined;
      }
    }
    return null;
  }

  private void require(String word) {
    if (!tokens.accept(word)) {
      throw expected(word);
    }
  }

  private InvalidInputException expected(String what) {
    String place = tokens.atEnd() ? "its end" : "'" + tokens.text(tokens.position()) + "'";
    return new InvalidInputException(
        "Cannot read the condition \"%s\": expected %s at %s".formatted(text, what, place)
            + ". Compare a column or CAST(column AS DATE), on the left, with literals by =, <>, <,"
            + " <=, >, >=, IN, BETWEEN, LIKE 'prefix%' or IS NULL, and join such tests by AND, OR"
            + " and NOT.");
  }
}
