package dev.thaw.partition;

import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.io.Serializable;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How a partition value is derived from a column.
 *
 * @param parameter the bucket count or the truncation width, otherwise 0
 * @param name Iceberg's spelling, such as {@code bucket[16]}
 */
public record Transform(Kind kind, int parameter, String name) implements Serializable {
  private static final Pattern PARAMETERIZED =
      Pattern.compile("(bucket|truncate)\\[0*([1-9]\\d{0,9})]");

  /** {@code UNKNOWN} is from a later specification. Its tables can be read but not written. */
  public enum Kind {
    IDENTITY,
    BUCKET,
    TRUNCATE,
    YEAR,
    MONTH,
    DAY,
    HOUR,
    VOID,
    UNKNOWN
  }

  /** Reads Iceberg's spelling. */
  public static Transform named(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    Matcher match = PARAMETERIZED.matcher(lower);
    if (match.matches() && Long.parseLong(match.group(2)) <= Integer.MAX_VALUE) {
      return new Transform(kindOf(match.group(1)), Integer.parseInt(match.group(2)), lower);
    }
    return switch (lower) {
      case "identity", "year", "month", "day", "hour", "void" ->
          new Transform(kindOf(lower), 0, lower);
      default -> new Transform(Kind.UNKNOWN, 0, name);
    };
  }

  private static Kind kindOf(String name) {
    return Kind.valueOf(name.toUpperCase(Locale.ROOT));
  }

  public boolean accepts(Type source) {
    boolean temporal = kind == Kind.YEAR || kind == Kind.MONTH || kind == Kind.DAY;
    boolean general = kind == Kind.IDENTITY || kind == Kind.VOID;
    return switch (source.kind()) {
      case BOOLEAN, FLOAT, DOUBLE -> general;
      case INT, LONG, DECIMAL, STRING, BINARY ->
          general || kind == Kind.BUCKET || kind == Kind.TRUNCATE;
      case TIME, UUID, FIXED -> general || kind == Kind.BUCKET;
      case DATE -> general || kind == Kind.BUCKET || temporal;
      case TIMESTAMP, TIMESTAMPTZ, TIMESTAMP_NS, TIMESTAMPTZ_NS ->
          general || kind == Kind.BUCKET || temporal || kind == Kind.HOUR;
      case UNKNOWN, STRUCT, LIST, MAP, OPAQUE -> false;
    };
  }

  public Type resultType(Type source) {
    return switch (kind) {
      case IDENTITY, TRUNCATE, VOID -> source;
      case BUCKET, YEAR, MONTH, HOUR -> Types.INT;
      case DAY -> Types.DATE;
      case UNKNOWN -> Types.UNKNOWN;
    };
  }

  @Override
  public String toString() {
    return name;
  }
}
