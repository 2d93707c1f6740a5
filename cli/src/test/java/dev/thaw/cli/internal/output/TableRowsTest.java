package dev.thaw.cli.internal.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TableRowsTest {
  @Test
  void numbersAreExact() {
    assertThat(json(Types.LONG, Long.MAX_VALUE)).isEqualTo("9223372036854775807");
    assertThat(json(Types.decimal(38, 10), new BigDecimal("0.0000000100")))
        .isEqualTo("0.0000000100");
    assertThat(json(Types.FLOAT, 0.1f)).isEqualTo("0.1");
    assertThat(json(Types.DOUBLE, -0.0)).isEqualTo("-0.0");
    assertThat(json(Types.DOUBLE, Double.NaN)).isEqualTo("\"NaN\"");
    assertThat(json(Types.FLOAT, Float.NEGATIVE_INFINITY)).isEqualTo("\"-Infinity\"");
  }

  @Test
  void timesAreIsoAndKeepTheirSeconds() {
    assertThat(json(Types.TIME, LocalTime.of(9, 0))).isEqualTo("\"09:00:00\"");
    assertThat(json(Types.TIMESTAMP, LocalDateTime.of(2024, 1, 15, 9, 0)))
        .isEqualTo("\"2024-01-15T09:00:00\"");
    assertThat(json(Types.TIMESTAMPTZ_NS, Instant.ofEpochSecond(0, 1)))
        .isEqualTo("\"1970-01-01T00:00:00.000000001Z\"");
  }

  @Test
  void nestedValuesAndKeysOfAnyType() {
    StructType point = Types.struct(Field.required("x", Types.INT));
    assertThat(json(Types.list(point), Arrays.asList(Row.of(1), null)))
        .isEqualTo("[{\"x\":1},null]");
    assertThat(
            json(Types.map(Types.INT, Types.BINARY), Map.of(7, ByteBuffer.wrap(new byte[] {-1}))))
        .isEqualTo("{\"7\":\"/w==\"}");
    assertThat(json(Types.map(point, Types.BOOLEAN), Map.of(Row.of(1), true)))
        .isEqualTo("{\"{\\\"x\\\":1}\":true}");
  }

  private static String json(Type type, Object value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    TableRows rows =
        new TableRows(
            Types.struct(Field.optional("c", type)), Format.JSON, false, new Output(bytes));
    rows.print(Row.of(value));
    rows.flush();
    return bytes.toString(UTF_8).replaceFirst("^\\{\"c\":(.*)}\n$", "$1");
  }
}
