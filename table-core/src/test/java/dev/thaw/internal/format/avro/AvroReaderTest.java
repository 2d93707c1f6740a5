package dev.thaw.internal.format.avro;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.format.NameMapping;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.ListType;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import dev.thaw.testing.Batches;
import dev.thaw.testing.IcebergValues;
import dev.thaw.testing.RandomRows;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class AvroReaderTest {
  private Path path;

  @BeforeEach
  void choosePath(@TempDir Path folder) {
    path = folder.resolve("data.avro");
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "zstd", "snappy", "uncompressed"})
  void readsEveryTypeThatIcebergWrites(String codec) throws IOException {
    StructType type = RandomRows.allTypesV3().struct();
    List<Row> rows = new RandomRows(1).rows(type, 500);
    AvroFiles.writeWithIceberg(path, type, rows, codec);
    assertThat(AvroFiles.read(path, type, 500)).isEqualTo(rows);
  }

  @Test
  void readsAnyColumnsAtAnyPositionsInTurn() throws IOException {
    StructType type = RandomRows.allTypesV3().struct();
    List<Row> rows = new RandomRows(2).rows(type, 2500);
    AvroFiles.writeWithIceberg(path, type, rows, "snappy");
    Random random = new Random(2);
    try (RowFileReader reader = AvroFiles.open(path, NameMapping.NONE, Map.of())) {
      for (int columnCount = 0; columnCount < 30; columnCount += 3) {
        int[] picked = random.ints(columnCount, 0, type.size()).toArray();
        StructType columns = new StructType(Arrays.stream(picked).mapToObj(type::field).toList());
        RoaringBitmap positions =
            RoaringBitmap.bitmapOf(
                random.ints(columnCount % 2 == 0 ? 9000 : 3, 0, rows.size()).toArray());
        assertThat(Batches.rows(columns, reader.read(columns, positions)))
            .isEqualTo(
                positions.stream()
                    .mapToObj(
                        row -> Row.of(Arrays.stream(picked).mapToObj(rows.get(row)::get).toArray()))
                    .toList());
      }
    }
  }

  @Test
  void promotesTypes() throws IOException {
    StructType old =
        struct(
            Types.INT,
            Types.FLOAT,
            Types.decimal(4, 2),
            Types.decimal(4, 2),
            Types.DATE,
            Types.DATE,
            Types.UNKNOWN);
    BigDecimal amount = new BigDecimal("-12.34");
    LocalDate day = LocalDate.of(1969, 12, 30);
    AvroFiles.writeWithIceberg(
        path, old, List.of(Row.of(-7, 0.1f, amount, amount, day, day, null)), "gzip");
    StructType now =
        struct(
            Types.LONG,
            Types.DOUBLE,
            Types.decimal(18, 2),
            Types.decimal(30, 2),
            Types.TIMESTAMP,
            Types.TIMESTAMP_NS,
            Types.STRING);
    assertThat(AvroFiles.read(path, now, 1))
        .containsExactly(
            Row.of(
                -7L, (double) 0.1f, amount, amount, day.atStartOfDay(), day.atStartOfDay(), null));
  }

  @Test
  void refusesTypesThatAreNoPromotion() throws IOException {
    Map<Type, Type> changes =
        Map.of(
            Types.LONG,
            Types.INT,
            Types.DOUBLE,
            Types.FLOAT,
            Types.decimal(4, 2),
            Types.decimal(9, 3),
            Types.decimal(20, 2),
            Types.decimal(9, 2),
            Types.DATE,
            Types.TIMESTAMPTZ,
            Types.fixed(3),
            Types.UUID,
            Types.list(Types.INT),
            Types.INT);
    for (Map.Entry<Type, Type> change : changes.entrySet()) {
      Files.deleteIfExists(path);
      AvroFiles.write(path, struct(change.getKey()), List.of(), "none");
      assertThatThrownBy(() -> AvroFiles.read(path, struct(change.getValue()), 0))
          .isInstanceOf(CorruptFileException.class)
          .hasMessageContainingAll(path.toString(), "'c0'", change.getValue().toString());
    }
  }

  @Test
  void fillsAbsentFieldsAndReadsPartsOfStructs() throws IOException {
    Field x = Field.optional("x", Types.INT).withId(3);
    Field y = Field.optional("y", Types.STRING).withId(4);
    Field added = new Field(5, "added", Types.INT, true, null, "42", null);
    Field partition = Field.required("partition", Types.LONG).withId(6);
    AvroFiles.writeWithIceberg(
        path,
        Types.struct(points(x, y)),
        List.of(Row.of(Arrays.asList(Row.of(1, "a"), null))),
        "gzip");

    StructType columns =
        Types.struct(
            points(added, y),
            points(x, x),
            partition,
            Field.optional("new", Types.list(Types.INT)).withId(7));
    try (RowFileReader reader = AvroFiles.open(path, NameMapping.NONE, Map.of(6, 9L))) {
      assertThat(Batches.rows(columns, reader.read(columns, RoaringBitmap.bitmapOf(0))))
          .containsExactly(
              Row.of(
                  Arrays.asList(Row.of(42, "a"), null),
                  Arrays.asList(Row.of(1, 1), null),
                  9L,
                  null));
      assertThat(IntStream.rangeClosed(3, 7).filter(reader::stores)).containsExactly(3, 4);
    }
    assertThatThrownBy(() -> AvroFiles.read(path, Types.struct(partition), 1))
        .hasMessageContaining("required column 'partition'");
  }

  @Test
  void readsAFileFromOutsideIcebergByNameMapping() throws IOException {
    var avro =
        new org.apache.avro.Schema.Parser()
            .parse(
                """
                {"type": "record", "name": "r", "fields": [
                  {"name": "ignored", "type": [{"type": "enum", "name": "e", "symbols": ["A"]}, "int"]},
                  {"name": "old_name", "type": [{"type": "long", "logicalType": "timestamp-millis"}, "null"]},
                  {"name": "c1", "type": {"type": "long", "logicalType": "local-timestamp-nanos"}},
                  {"name": "c2", "type": {"type": "int", "logicalType": "time-millis"}},
                  {"name": "c3", "type": {"type": "bytes", "logicalType": "decimal", "precision": 5}},
                  {"name": "c4", "type": {"type": "map", "values": {"type": "record", "name": "v", "fields": [
                    {"name": "n", "type": "int"}]}}}]}
                """);
    GenericRecord value = new GenericData.Record(avro.getField("c4").schema().getValueType());
    value.put(0, 8);
    List<Object> values =
        List.of(5, -1L, -1L, 1500, ByteBuffer.wrap(new byte[] {-2}), Map.of("k", value));
    GenericRecord record = new GenericData.Record(avro);
    IntStream.range(0, values.size()).forEach(i -> record.put(i, values.get(i)));
    try (var writer = new DataFileWriter<>(new GenericDatumWriter<>(avro))) {
      writer.create(avro, path.toFile()).append(record);
    }
    StructType type =
        struct(
            Types.TIMESTAMPTZ,
            Types.TIMESTAMP,
            Types.TIME,
            Types.decimal(20, 0),
            Types.map(Types.STRING, Types.struct(Field.optional("n", Types.LONG))));
    String mapping =
        org.apache.iceberg.mapping.NameMappingParser.toJson(
            org.apache.iceberg.mapping.MappingUtil.create(IcebergValues.toIcebergSchema(type)));

    try (RowFileReader reader =
        AvroFiles.open(
            path, NameMapping.parse(mapping.replace("\"c0\"", "\"c0\", \"old_name\"")), Map.of())) {
      assertThat(Batches.rows(type, reader.read(type, RoaringBitmap.bitmapOf(0))))
          .containsExactly(
              Row.of(
                  Instant.ofEpochMilli(-1),
                  LocalDateTime.parse("1969-12-31T23:59:59.999999"),
                  LocalTime.parse("00:00:01.5"),
                  new BigDecimal(-2),
                  Map.of("k", Row.of(8L))));
    }
    assertThatThrownBy(() -> AvroFiles.read(path, type, 1))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContaining("schema.name-mapping.default");
  }

  private static Field points(Field... fields) {
    return Field.optional(
            "points", new ListType(Field.optional("element", Types.struct(fields)).withId(2)))
        .withId(1);
  }

  private static StructType struct(Type... types) {
    Schema.Builder schema = Schema.builder();
    for (int i = 0; i < types.length; i++) {
      schema.optional("c" + i, types[i]);
    }
    return schema.build().struct();
  }
}
