package dev.thaw.flink.sql.internal.list;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;

/** Parses comma-separated SQL literals into a set of values of one type. */
public final class LiteralList {
  /** Starts the message for a literal that cannot be compared with the type. */
  public static final String MISMATCH = "A long IN list cannot compare";

  private static final Pattern EXACT_NUMBER = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)");

  private LiteralList() {}

  /**
   * Returns the values in their {@link #comparable} form. Values that the type cannot hold may be
   * left out.
   */
  public static Set<Object> parse(String list, LogicalType type) {
    Tokens tokens = new Tokens(list);
    Set<Object> values = new HashSet<>();
    do {
      int start = tokens.position();
      while (!tokens.atEnd() && !tokens.at(",")) {
        tokens.skip();
      }
      int end = tokens.position();
      try {
        valueOf(tokens, start, end, type).map(LiteralList::comparable).ifPresent(values::add);
      } catch (IllegalArgumentException | DateTimeException e) {
        throw new InvalidInputException(
            "%s a value of type %s with %s."
                    .formatted(MISMATCH, type.copy(true).asSummaryString(), tokens.text(start, end))
                + " Cast the value to the literals' type, or put them in a table and write IN"
                + " (SELECT ...).",
            e);
      }
    } while (tokens.accept(","));
    return values;
  }

  /** Normalizes a value, so that values that are equal in SQL are equal in Java. */
  public static Object comparable(Object value) {
    if (value instanceof Byte || value instanceof Short || value instanceof Integer) {
      return ((Number) value).longValue();
    } else if (value instanceof BigDecimal decimal) {
      return decimal.stripTrailingZeros();
    } else if (value instanceof Double number) {
      // Turns -0.0 into 0.0.
      return number + 0.0;
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }

  private static Optional<Object> valueOf(Tokens tokens, int start, int end, LogicalType type) {
    return switch (type.getTypeRoot()) {
      case TINYINT, SMALLINT, INTEGER, BIGINT -> whole(number(tokens.text(start, end)));
      case DECIMAL -> Optional.of(number(tokens.text(start, end)));
      case DOUBLE -> Optional.of(number(tokens.text(start, end)).doubleValue());
      case CHAR, VARCHAR -> Optional.of(string(tokens, start, end, ""));
      case BINARY, VARBINARY ->
          Optional.of(HexFormat.of().parseHex(string(tokens, start, end, "X")));
      case DATE -> Optional.of(LocalDate.parse(string(tokens, start, end, "DATE", "")));
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          Optional.of(
              LocalDateTime.parse(string(tokens, start, end, "TIMESTAMP").replace(' ', 'T')));
      default -> throw new IllegalArgumentException("literals of this type are not supported");
    };
  }

  private static Optional<Object> whole(BigDecimal number) {
    BigInteger whole = number.toBigInteger();
    return whole.bitLength() < Long.SIZE && number.compareTo(new BigDecimal(whole)) == 0
        ? Optional.of(whole.longValue())
        : Optional.empty();
  }

  private static BigDecimal number(String literal) {
    String text = literal.replaceFirst("^([+-]) ", "$1");
    if (!EXACT_NUMBER.matcher(text).matches()) {
      throw new IllegalArgumentException("not an exact number");
    }
    return new BigDecimal(text);
  }

  /** Returns the value of a string that follows one of the keywords, where "" stands for none. */
  private static String string(Tokens tokens, int start, int end, String... keywords) {
    String keyword = tokens.text(start, end - 1);
    if (!tokens.isString(end - 1) || Stream.of(keywords).noneMatch(keyword::equalsIgnoreCase)) {
      throw new IllegalArgumentException("not a literal of this type");
    }
    return Tokens.unquote(tokens.text(end - 1));
  }
}
