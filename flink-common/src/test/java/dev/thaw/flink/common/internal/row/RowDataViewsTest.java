package dev.thaw.flink.common.internal.row;

import static dev.thaw.flink.common.internal.row.Fixtures.EVERYTHING;
import static dev.thaw.flink.common.internal.row.Fixtures.column;
import static dev.thaw.flink.common.internal.row.Fixtures.flinkRow;
import static dev.thaw.flink.common.internal.row.Fixtures.positional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.testing.FlinkRows;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import dev.thaw.testing.Batches;
import dev.thaw.testing.RandomRows;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RowDataViewsTest {
  private static final Type POINT = Types.struct(Field.optional("x", Types.INT));

  @Test
  void flinkReadsCopiesAndSerializesEveryType() throws Exception {
    RowType output = FlinkTypes.toFlink(EVERYTHING);
    List<Row> rows = new RandomRows(1).rows(EVERYTHING, 200);
    List<Row> expected = FlinkRows.withMillisecondTimes(EVERYTHING, rows);
    IntFunction<RowData> views =
        InstantiationUtil.clone(RowDataViews.of(EVERYTHING, output))
            .over(Batches.of(EVERYTHING, rows));
    RowDataSerializer serializer = new RowDataSerializer(output);
    List<List<RowData>> forms = new ArrayList<>();
    for (int i = 0; i < rows.size(); i++) {
      RowData view = views.apply(i);
      view.setRowKind(RowKind.fromByteValue((byte) (i % 4)));
      byte[] bytes = InstantiationUtil.serializeToByteArray(serializer, view);
      forms.add(
          List.of(
              view,
              serializer.copy(view),
              InstantiationUtil.deserializeFromByteArray(serializer, bytes)));
    }
    var converter = Fixtures.converter(output);
    for (int i = 0; i < rows.size(); i++) {
      for (RowData data : forms.get(i)) {
        assertThat(data.getRowKind()).isEqualTo(RowKind.fromByteValue((byte) (i % 4)));
        assertThat(FlinkRows.fromRowData(EVERYTHING, data)).isEqualTo(expected.get(i));
        assertThat(positional(converter.toExternal(data)))
            .isEqualTo(positional(Fixtures.external(output, expected.get(i))));
      }
    }
  }

  static Stream<Arguments> shown() {
    BigDecimal amount = new BigDecimal("-12.30");
    Instant instant = Instant.parse("1969-12-31T23:59:58.123456789Z");
    return Stream.of(
        arguments(Types.INT, -128, "TINYINT", (byte) -128),
        arguments(Types.INT, 32_767, "SMALLINT", Short.MAX_VALUE),
        arguments(Types.INT, -1, "BIGINT", -1L),
        arguments(Types.FLOAT, 0.1f, "DOUBLE", (double) 0.1f),
        arguments(Types.decimal(4, 2), amount, "DECIMAL(30, 2)", amount),
        arguments(
            Types.TIME,
            LocalTime.parse("23:59:59.999999"),
            "TIME",
            LocalTime.parse("23:59:59.999")),
        arguments(
            Types.TIMESTAMPTZ_NS,
            instant,
            "TIMESTAMP_LTZ(0)",
            Instant.parse("1969-12-31T23:59:58Z")),
        arguments(
            Types.TIMESTAMPTZ_NS,
            instant,
            "TIMESTAMP_LTZ(3)",
            Instant.parse("1969-12-31T23:59:58.123Z")),
        arguments(Types.TIMESTAMPTZ_NS, instant, "TIMESTAMP_LTZ(7)", instant.minusNanos(89)),
        arguments(
            Types.TIMESTAMPTZ,
            instant.minusNanos(789),
            "TIMESTAMP_LTZ(9)",
            instant.minusNanos(789)),
        arguments(Types.UUID, new UUID(0, 0), "BYTES", new byte[16]),
        arguments(Types.UNKNOWN, null, "ARRAY<INT>", null),
        arguments(POINT, null, "ROW<x INT NOT NULL>", null),
        arguments(
            Types.map(Types.STRING, Types.INT),
            Map.of("a", 2),
            "MULTISET<STRING>",
            Map.of("a", 2)));
  }

  @ParameterizedTest
  @MethodSource("shown")
  void showsOtherTypes(Type type, Object value, String flinkType, Object expected) {
    Object row = Fixtures.converter(flinkRow(flinkType)).toExternal(view(type, value, flinkType));
    assertThat(((org.apache.flink.types.Row) row).getField(0)).isEqualTo(expected);
  }

  static Stream<Arguments> refused() {
    return Stream.of(
        arguments(Types.LONG, 1L, "INT", "'c' is INT"),
        arguments(Types.DOUBLE, 1.0, "FLOAT", "double"),
        arguments(Types.decimal(9, 2), null, "DECIMAL(8, 2)", "decimal(9, 2)"),
        arguments(Types.decimal(9, 2), null, "DECIMAL(20, 3)", "decimal(9, 2)"),
        arguments(Types.TIMESTAMPTZ, null, "TIMESTAMP(6)", "timestamptz"),
        arguments(Types.BINARY, null, "BINARY(4)", "binary"),
        arguments(Types.list(Types.LONG), null, "ARRAY<INT>", "'c.element'"),
        arguments(Types.INT, 128, "TINYINT", "holds 128"),
        arguments(Types.list(Types.INT), List.of(-32_769), "ARRAY<SMALLINT>", "holds -32769"),
        arguments(Types.INT, null, "INT NOT NULL", "holds a null"),
        arguments(POINT, Row.of((Object) null), "ROW<x INT NOT NULL>", "'c.x'"),
        arguments(
            Types.list(Types.INT), Arrays.asList(1, null), "ARRAY<INT NOT NULL>", "'c.element'"));
  }

  @ParameterizedTest
  @MethodSource("refused")
  void refusesWhatItCannotShow(Type type, Object value, String flinkType, String message) {
    assertThatThrownBy(() -> view(type, value, flinkType))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("Column 'c", message);
  }

  private static RowData view(Type type, Object value, String flinkType) {
    return RowDataViews.of(column(type), flinkRow(flinkType))
        .over(Batches.of(column(type), List.of(Row.of(value))))
        .apply(0);
  }
}
