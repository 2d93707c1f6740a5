package dev.thaw.internal.data.value;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.partition.Transform;
import dev.thaw.schema.Field;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The test values of the Iceberg specification. */
class TransformsTest {
  private static Object apply(String transform, Type type, Object value) {
    return Transforms.apply(
        Transform.named(transform), type, JavaScalars.fromJava(Field.optional("c", type), value));
  }

  private static void assertHash(Type type, Object value, int hash) {
    assertThat(apply("bucket[" + Integer.MAX_VALUE + "]", type, value))
        .as("%s", type)
        .isEqualTo((long) (hash & Integer.MAX_VALUE));
  }

  @Test
  void buckets() {
    assertHash(Types.INT, 34, 2017239379);
    assertHash(Types.LONG, 34L, 2017239379);
    assertHash(Types.decimal(9, 2), new BigDecimal("14.20"), -500754589);
    assertHash(Types.DATE, LocalDate.parse("2017-11-16"), -653330422);
    assertHash(Types.TIME, LocalTime.parse("22:31:08"), -662762989);
    assertHash(Types.TIMESTAMP, LocalDateTime.parse("2017-11-16T22:31:08"), -2047944441);
    assertHash(
        Types.TIMESTAMPTZ, OffsetDateTime.parse("2017-11-16T14:31:08.000001-08:00"), -1207196810);
    assertHash(
        Types.TIMESTAMP_NS, LocalDateTime.parse("2017-11-16T22:31:08.000001001"), -1207196810);
    assertHash(Types.STRING, "iceberg", 1210000089);
    assertHash(Types.UUID, UUID.fromString("f79c3e09-677c-4bbd-a479-3f349cb785e7"), 1488055340);
    assertHash(Types.fixed(4), new byte[] {0, 1, 2, 3}, -188683207);
    assertHash(Types.BINARY, new byte[] {0, 1, 2, 3}, -188683207);
  }

  @Test
  void truncations() {
    assertThat(apply("truncate[10]", Types.INT, 1)).isEqualTo(0L);
    assertThat(apply("truncate[10]", Types.LONG, -1L)).isEqualTo(-10L);
    assertThat(apply("truncate[50]", Types.decimal(9, 2), new BigDecimal("10.65")))
        .isEqualTo(new BigDecimal("10.50"));
    assertThat(apply("truncate[3]", Types.STRING, "iceberg")).isEqualTo(Bytes.utf8("ice"));
    assertThat(apply("truncate[2]", Types.STRING, "a😀b")).isEqualTo(Bytes.utf8("a😀"));
    assertThat(apply("truncate[3]", Types.BINARY, new byte[] {1, 2, 3, 4, 5}))
        .isEqualTo(Bytes.wrap(new byte[] {1, 2, 3}));
  }

  @ParameterizedTest
  @CsvSource({"year,47", "month,574", "day,17486", "hour,419686"})
  void timesCountFrom1970AndRoundDown(String transform, long expected) {
    assertThat(apply(transform, Types.TIMESTAMP, LocalDateTime.parse("2017-11-16T22:31:08")))
        .isEqualTo(expected);
    assertThat(apply(transform, Types.TIMESTAMPTZ_NS, Instant.EPOCH.minusNanos(1))).isEqualTo(-1L);
  }
}
