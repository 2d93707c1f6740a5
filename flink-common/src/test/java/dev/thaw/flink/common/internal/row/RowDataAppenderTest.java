package dev.thaw.flink.common.internal.row;

import static dev.thaw.flink.common.internal.row.Fixtures.EVERYTHING;
import static dev.thaw.flink.common.internal.row.Fixtures.column;
import static dev.thaw.flink.common.internal.row.Fixtures.flinkRow;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.testing.FlinkRows;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.OpaqueType;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import dev.thaw.testing.Batches;
import dev.thaw.testing.RandomRows;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowDataAppenderTest {
  @ParameterizedTest
  @ValueSource(strings = {"generic", "converted", "binary"})
  void appendsEveryType(String form) throws Exception {
    RowType input = FlinkTypes.toFlink(EVERYTHING);
    List<Row> rows =
        FlinkRows.withMillisecondTimes(EVERYTHING, new RandomRows(1).rows(EVERYTHING, 300));
    RowDataAppender appender = InstantiationUtil.clone(RowDataAppender.of(input, EVERYTHING));
    RowDataSerializer serializer = new RowDataSerializer(input);
    var converter = Fixtures.converter(input);
    Batch batch = Batch.empty(EVERYTHING);
    for (Row row : rows) {
      RowData data =
          form.equals("generic")
              ? FlinkRows.toRowData(EVERYTHING, row)
              : (RowData) converter.toInternal(Fixtures.external(input, row));
      appender.append(form.equals("binary") ? serializer.toBinaryRow(data) : data, batch);
    }
    assertThat(Batches.rows(EVERYTHING, batch)).isEqualTo(rows);
  }

  static Stream<Arguments> fitting() {
    BigDecimal amount = new BigDecimal("-12.30");
    MemorySegment[] segments = {
      MemorySegmentFactory.wrap("..ab".getBytes(UTF_8)),
      MemorySegmentFactory.wrap("cd..".getBytes(UTF_8))
    };
    return Stream.of(
        arguments("TINYINT", (byte) -3, Types.INT, -3),
        arguments("SMALLINT", (short) -300, Types.LONG, -300L),
        arguments("INT", Integer.MIN_VALUE, Types.LONG, (long) Integer.MIN_VALUE),
        arguments("INT NOT NULL", null, Types.INT, null),
        arguments("FLOAT", 0.1f, Types.DOUBLE, (double) 0.1f),
        arguments(
            "DECIMAL(4, 2)", DecimalData.fromBigDecimal(amount, 4, 2), Types.decimal(9, 2), amount),
        arguments(
            "DECIMAL(4, 2)",
            DecimalData.fromBigDecimal(amount, 4, 2),
            Types.decimal(30, 2),
            amount),
        arguments(
            "DECIMAL(4, 2)", DecimalData.fromBigDecimal(amount, 3, 1), Types.decimal(4, 2), amount),
        arguments("TIME(0)", 1500, Types.TIME, LocalTime.parse("00:00:01.5")),
        arguments(
            "TIMESTAMP_LTZ(3)",
            TimestampData.fromEpochMillis(-1),
            Types.TIMESTAMPTZ_NS,
            Instant.ofEpochMilli(-1)),
        arguments(
            "TIMESTAMP(6)",
            TimestampData.fromEpochMillis(-1, 999_999),
            Types.TIMESTAMP,
            LocalDateTime.parse("1969-12-31T23:59:59.999999")),
        arguments("CHAR(4)", BinaryStringData.fromAddress(segments, 2, 4), Types.STRING, "abcd"),
        arguments("BYTES", new byte[16], Types.UUID, new UUID(0, 0)),
        arguments("VARBINARY(9)", new byte[2], Types.fixed(2), ByteBuffer.allocate(2)),
        arguments("BINARY(2)", new byte[2], Types.BINARY, ByteBuffer.allocate(2)),
        arguments(
            "ARRAY<SMALLINT>",
            new GenericArrayData(new short[] {1, -2}),
            Types.list(Types.INT),
            List.of(1, -2)),
        arguments(
            "MULTISET<TINYINT>",
            new GenericMapData(Map.of((byte) 7, 2)),
            Types.map(Types.INT, Types.INT),
            Map.of(7, 2)));
  }

  @ParameterizedTest
  @MethodSource("fitting")
  void storesWhatFits(String flinkType, Object value, Type type, Object expected) {
    assertThat(append(flinkType, value, type)).containsExactly(Row.of(expected));
  }

  static Stream<Arguments> lossyTypes() {
    return Stream.of(
        arguments("BIGINT", Types.INT),
        arguments("DOUBLE", Types.FLOAT),
        arguments("INT", Types.DATE),
        arguments("DATE", Types.INT),
        arguments("DECIMAL(10, 2)", Types.decimal(9, 2)),
        arguments("DECIMAL(4, 1)", Types.decimal(9, 2)),
        arguments("TIMESTAMP(7)", Types.TIMESTAMP),
        arguments("TIMESTAMP(3)", Types.TIMESTAMPTZ),
        arguments("TIMESTAMP_LTZ(3)", Types.TIMESTAMP_NS),
        arguments("BINARY(15)", Types.UUID),
        arguments("BYTES", Types.STRING),
        arguments("STRING", new OpaqueType("variant")),
        arguments("ROW<a INT, b INT>", Types.struct(Field.optional("a", Types.INT))));
  }

  @ParameterizedTest
  @MethodSource("lossyTypes")
  void refusesLossyTypes(String flinkType, Type type) {
    assertThatThrownBy(
            () ->
                RowDataAppender.of(flinkRow("ARRAY<" + flinkType + ">"), column(Types.list(type))))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll(
            "'c.element'", Fixtures.flink(flinkType).toString(), type.toString());
  }

  static Stream<Arguments> badValues() {
    return Stream.of(
        arguments("BINARY(16)", new byte[15], Types.UUID),
        arguments("BYTES", new byte[3], Types.fixed(2)),
        arguments("TIME", 86_400_000, Types.TIME),
        arguments(
            "TIMESTAMP(9)",
            TimestampData.fromLocalDateTime(LocalDateTime.parse("2300-01-01T00:00")),
            Types.TIMESTAMP_NS),
        arguments("TIMESTAMP(3)", TimestampData.fromEpochMillis(Long.MIN_VALUE), Types.TIMESTAMP),
        arguments("DECIMAL(4, 2)", DecimalData.fromUnscaledLong(1234, 4, 3), Types.decimal(4, 2)),
        arguments(
            "DECIMAL(4, 2)", DecimalData.fromUnscaledLong(-10_000, 9, 2), Types.decimal(4, 2)),
        arguments(
            "ROW<a INT>", GenericRowData.of(1, 2), Types.struct(Field.optional("a", Types.INT))),
        arguments("STRING", StringData.fromString("x"), Types.UNKNOWN));
  }

  @ParameterizedTest
  @MethodSource("badValues")
  void refusesValuesThatDoNotFit(String flinkType, Object value, Type type) {
    assertThatThrownBy(() -> append(flinkType, value, type))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("'c'");
  }

  @Test
  void refusesAnotherNumberOfColumns() {
    StructType type = column(Types.INT);
    assertThatThrownBy(() -> RowDataAppender.of(flinkRow("INT, d INT"), type))
        .hasMessageContaining("[c, d]");
    assertThatThrownBy(
            () ->
                RowDataAppender.of(flinkRow("INT"), type)
                    .append(GenericRowData.of(1, 2), Batch.empty(type)))
        .hasMessageContaining("2 fields");
  }

  @Test
  void leavesUnflaggedColumnsUnread() {
    StructType type =
        Schema.builder().required("name", Types.STRING).required("id", Types.LONG).build().struct();
    Batch batch = Batch.empty(type);
    RowDataAppender.of(FlinkTypes.toFlink(type), type)
        .appendOnly(GenericRowData.of(new Object(), 7L), batch, new boolean[] {false, true});
    assertThat(Batches.rows(type, batch)).containsExactly(Row.of(null, 7L));
  }

  private static List<Row> append(String flinkType, Object value, Type type) {
    Batch batch = Batch.empty(column(type));
    RowDataAppender.of(flinkRow(flinkType), column(type)).append(GenericRowData.of(value), batch);
    return Batches.rows(column(type), batch);
  }
}
