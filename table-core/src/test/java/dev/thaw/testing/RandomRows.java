package dev.thaw.testing;

import dev.thaw.row.Row;
import dev.thaw.schema.DecimalType;
import dev.thaw.schema.Field;
import dev.thaw.schema.FixedType;
import dev.thaw.schema.ListType;
import dev.thaw.schema.MapType;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Seeded random rows, one value in four at an edge of its type. Dates and microsecond timestamps
 * keep to the years 1 to 9999, which every engine can show.
 */
public final class RandomRows {
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final List<String> EDGE_STRINGS =
      List.of("", " ", "\0", "a", "é", "日本語", "\uFFFF", "😀", "a😀".repeat(9), "long ".repeat(120));
  private static final int[] LETTERS = "abcxyzABC019 _-/%éß日😀".codePoints().toArray();

  private final Random random;

  public RandomRows(long seed) {
    random = new Random(seed);
  }

  /** Every v2 type, required and optional, then nested types. The first column is {@code id}. */
  public static Schema allTypes() {
    return AllTypes.v2().build();
  }

  /** The columns of {@link #allTypes}, then nanosecond timestamps and an unknown. */
  public static Schema allTypesV3() {
    return AllTypes.v3().build();
  }

  public List<Row> rows(StructType type, int count) {
    return Stream.generate(() -> row(type)).limit(count).toList();
  }

  public Row row(StructType type) {
    return Row.of(type.fields().stream().map(this::value).toArray());
  }

  /** A value that is sometimes null if the field is optional. */
  public @Nullable Object value(Field field) {
    return !field.required() && random.nextInt(5) == 0 ? null : value(field.type());
  }

  /** A value that is null only for the unknown type. */
  public @Nullable Object value(Type type) {
    boolean edge = random.nextInt(4) == 0;
    return switch (type.kind()) {
      case BOOLEAN -> random.nextBoolean();
      case INT -> (int) between(Integer.MIN_VALUE, Integer.MAX_VALUE, edge);
      case LONG -> between(Long.MIN_VALUE, Long.MAX_VALUE, edge);
      case FLOAT -> (float) real(Float.MIN_VALUE, Float.MAX_VALUE, edge);
      case DOUBLE -> real(Double.MIN_VALUE, Double.MAX_VALUE, edge);
      case DECIMAL -> decimal((DecimalType) type, edge);
      case DATE -> LocalDate.ofEpochDay(between(FIRST_DAY, LAST_DAY, edge));
      case TIME -> LocalTime.ofNanoOfDay(between(0, MICROS_PER_DAY - 1, edge) * 1000);
      case TIMESTAMP -> LocalDateTime.ofInstant(microInstant(edge), ZoneOffset.UTC);
      case TIMESTAMPTZ -> microInstant(edge);
      case TIMESTAMP_NS -> LocalDateTime.ofInstant(nanoInstant(edge), ZoneOffset.UTC);
      case TIMESTAMPTZ_NS -> nanoInstant(edge);
      case STRING -> edge ? oneOf(EDGE_STRINGS) : text();
      case UUID -> {
        ByteBuffer bytes = bytes(16, edge);
        yield new UUID(bytes.getLong(0), bytes.getLong(8));
      }
      case FIXED -> bytes(((FixedType) type).length(), edge);
      case BINARY -> bytes(edge ? oneOf(List.of(0, 1, 17, 300)) : random.nextInt(20), edge);
      case UNKNOWN -> null;
      case STRUCT -> row((StructType) type);
      case LIST ->
          Stream.generate(() -> value(((ListType) type).element()))
              .limit(random.nextInt(4))
              .toList();
      case MAP -> map((MapType) type);
      case OPAQUE -> throw new IllegalArgumentException("No values of type " + type);
    };
  }

  private long between(long min, long max, boolean edge) {
    if (edge) {
      return oneOf(List.of(min, max, Math.max(min, -1), 0L, 1L));
    }
    // Shifting spreads values over every magnitude, and so over every encoded width.
    return random.nextLong(min, max) >> (random.nextBoolean() ? 0 : random.nextInt(48));
  }

  private double real(double tiny, double huge, boolean edge) {
    return edge
        ? oneOf(
            List.of(
                Double.NaN,
                0.0,
                -0.0,
                Double.POSITIVE_INFINITY,
                Double.NEGATIVE_INFINITY,
                tiny,
                -tiny,
                huge,
                -huge))
        : random.nextGaussian() * Math.pow(10, random.nextInt(-10, 10));
  }

  private BigDecimal decimal(DecimalType type, boolean edge) {
    BigInteger limit = BigInteger.TEN.pow(type.precision());
    BigInteger magnitude =
        edge
            ? oneOf(List.of(BigInteger.ZERO, BigInteger.ONE, limit.subtract(BigInteger.ONE)))
            : new BigInteger(random.nextInt(1, limit.bitLength() + 8), random).mod(limit);
    return new BigDecimal(random.nextBoolean() ? magnitude : magnitude.negate(), type.scale());
  }

  private Instant microInstant(boolean edge) {
    long micros = between(FIRST_DAY * MICROS_PER_DAY, (LAST_DAY + 1) * MICROS_PER_DAY - 1, edge);
    return Instant.ofEpochSecond(micros / 1_000_000, micros % 1_000_000 * 1000);
  }

  private Instant nanoInstant(boolean edge) {
    return Instant.EPOCH.plusNanos(between(Long.MIN_VALUE, Long.MAX_VALUE, edge));
  }

  private String text() {
    int[] letters =
        random.ints(random.nextInt(1, 24), 0, LETTERS.length).map(i -> LETTERS[i]).toArray();
    return new String(letters, 0, letters.length);
  }

  private ByteBuffer bytes(int length, boolean edge) {
    byte[] bytes = new byte[length];
    if (edge) {
      Arrays.fill(bytes, (byte) (random.nextBoolean() ? 0x00 : 0xFF));
    } else {
      random.nextBytes(bytes);
    }
    return ByteBuffer.wrap(bytes);
  }

  private Map<Object, Object> map(MapType type) {
    Map<Object, Object> map = new LinkedHashMap<>();
    for (int i = random.nextInt(4); i > 0; i--) {
      map.put(value(type.key()), value(type.value()));
    }
    return map;
  }

  private <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
