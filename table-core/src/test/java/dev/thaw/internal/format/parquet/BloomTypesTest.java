package dev.thaw.internal.format.parquet;

import static dev.thaw.internal.format.parquet.BloomFiles.filtered;
import static dev.thaw.internal.format.parquet.BloomFiles.kept;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.internal.data.value.JavaScalars;
import dev.thaw.internal.format.parquet.encoding.XxHash64;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import dev.thaw.testing.IcebergValues;
import dev.thaw.testing.RandomRows;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.parquet.ParquetBloomRowGroupFilter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Bloom filters of every type, in both directions against Iceberg's library and parquet-java. */
class BloomTypesTest {
  private static final int COUNT = 100;

  @TempDir Path folder;

  private static Schema schemaOf(Type type) {
    return Schema.builder().optional("v", type).build();
  }

  static Stream<Type> types() {
    return Stream.of(
        Types.INT,
        Types.LONG,
        Types.FLOAT,
        Types.DOUBLE,
        Types.decimal(9, 2),
        Types.decimal(18, 0),
        Types.decimal(19, 5),
        Types.decimal(38, 10),
        Types.DATE,
        Types.TIME,
        Types.TIMESTAMP,
        Types.TIMESTAMPTZ,
        Types.TIMESTAMP_NS,
        Types.TIMESTAMPTZ_NS,
        Types.STRING,
        Types.UUID,
        Types.fixed(3),
        Types.fixed(4),
        Types.fixed(8),
        Types.fixed(40),
        Types.BINARY);
  }

  private static List<Object> distinctValues(Type type) {
    RandomRows random = new RandomRows(1);
    return Stream.<Object>generate(() -> random.value(type))
        .filter(value -> !(value instanceof Number number && Double.isNaN(number.doubleValue())))
        .distinct()
        .limit(2 * COUNT)
        .toList();
  }

  /** The values, and a null. */
  private static List<Row> rowsOf(List<Object> values) {
    return Stream.concat(values.stream(), Stream.of((Object) null))
        .map(value -> Row.of(new Object[] {value}))
        .toList();
  }

  private static void assertTellsApart(
      Predicate<Object> finds, List<Object> present, List<Object> absent) {
    assertThat(present).hasSize(COUNT).allMatch(finds);
    assertThat(absent).hasSize(COUNT).filteredOn(finds).hasSizeLessThan(8);
  }

  @Test
  void theHashIsThatOfParquetJava() {
    byte[] bytes = new byte[200];
    new Random(1).nextBytes(bytes);
    var theirs = new org.apache.parquet.column.values.bloomfilter.XxHash();
    for (int length = 0; length < 197; length++) {
      assertThat(XxHash64.of(bytes, 3, length))
          .isEqualTo(theirs.hashBytes(Arrays.copyOfRange(bytes, 3, 3 + length)));
    }
  }

  @ParameterizedTest
  @MethodSource("types")
  void eachReadsTheOthersFilters(Type type) throws IOException {
    Schema schema = schemaOf(type);
    List<Object> values = distinctValues(type);
    List<Object> present = values.subList(0, COUNT);
    List<Object> absent = values.subList(COUNT, 2 * COUNT);
    Path ours = folder.resolve("ours.parquet");
    Path theirs = folder.resolve("theirs.parquet");
    ParquetFiles.write(ours, schema.struct(), rowsOf(present), filtered("page-row-limit", 30));
    IcebergFiles.write(
        theirs, schema.struct(), rowsOf(present), filtered("bloom-filter-max-bytes", 256));

    for (Path file : List.of(ours, theirs)) {
      assertTellsApart(value -> kept(file, schema, Filter.equal("v", value)) > 0, present, absent);
    }
    try (ParquetFileReader our = ExampleFiles.open(ours);
        ParquetFileReader their = ExampleFiles.open(theirs)) {
      assertThat(filterOf(our)).isEqualTo(filterOf(their));
      Predicate<Object> icebergFinds = value -> icebergFinds(our, schema, value);
      if (type.equals(Types.TIMESTAMP_NS) || type.equals(Types.TIMESTAMPTZ_NS)) {
        // Iceberg's library does not skip by these types.
        assertThat(present).allMatch(icebergFinds);
      } else {
        assertTellsApart(icebergFinds, present, absent);
      }
    }
  }

  private static BloomFilter filterOf(ParquetFileReader reader) throws IOException {
    return Objects.requireNonNull(
        reader.readBloomFilter(reader.getRowGroups().get(0).getColumns().get(0)));
  }

  private static boolean icebergFinds(ParquetFileReader reader, Schema schema, Object value) {
    Type type = schema.field("v").type();
    Object literal =
        switch (type.kind()) {
          case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> JavaScalars.fromJava(schema.field("v"), value);
          case TIMESTAMP_NS, TIMESTAMPTZ_NS ->
              (Long) JavaScalars.fromJava(schema.field("v"), value) / 1000;
          default -> value;
        };
    BlockMetaData group = reader.getRowGroups().get(0);
    return new ParquetBloomRowGroupFilter(
            IcebergValues.toIceberg(schema), Expressions.equal("v", literal))
        .shouldRead(
            reader.getFileMetaData().getSchema(), group, reader.getBloomFilterDataReader(group));
  }

  private record Stored(String column, Type readAs, boolean skips, BiConsumer<Group, Integer> add) {
    @Override
    public String toString() {
      return column + " as " + readAs;
    }
  }

  private static Binary bigEndian(long value, int length) {
    byte[] wide = ByteBuffer.allocate(16).putLong(value >> 63).putLong(value).array();
    return Binary.fromConstantByteArray(Arrays.copyOfRange(wide, 16 - length, 16));
  }

  static Stream<Stored> storedTypes() {
    BiConsumer<Group, Integer> ints = (row, i) -> row.add(0, (i - 100) * 1001);
    BiConsumer<Group, Integer> longs = (row, i) -> row.add(0, (i - 100) * 10_000_000_019L);
    BiConsumer<Group, Integer> bytes = (row, i) -> row.add(0, bigEndian((i - 100) * 1001L, 16));
    return Stream.of(
        new Stored("int32 v", Types.LONG, true, ints),
        new Stored("int32 v (INTEGER(32,false))", Types.LONG, true, ints),
        new Stored("int32 v (INTEGER(8,true))", Types.INT, true, (row, i) -> row.add(0, i - 100)),
        new Stored("float v", Types.DOUBLE, true, (row, i) -> row.add(0, (i - 100) * 0.1f)),
        new Stored("int32 v (DATE)", Types.TIMESTAMP, true, ints),
        new Stored("int32 v (DATE)", Types.TIMESTAMP_NS, true, ints),
        new Stored("int32 v (TIME(MILLIS,false))", Types.TIME, true, (row, i) -> row.add(0, i)),
        new Stored(
            "int64 v (TIME(NANOS,false))", Types.TIME, false, (row, i) -> row.add(0, i * 1001L)),
        new Stored("int64 v", Types.TIMESTAMP, true, longs),
        new Stored("int64 v (TIMESTAMP(MILLIS,true))", Types.TIMESTAMPTZ, true, longs),
        new Stored("int64 v (TIMESTAMP(MILLIS,true))", Types.LONG, true, longs),
        new Stored("int64 v (TIMESTAMP(MICROS,false))", Types.TIMESTAMP_NS, true, longs),
        new Stored("int64 v (TIMESTAMP(NANOS,false))", Types.TIMESTAMP, false, longs),
        new Stored(
            "int96 v",
            Types.TIMESTAMPTZ,
            false,
            (row, i) -> row.add(0, new NanoTime(2_440_588, i * 1001L))),
        new Stored("int32 v (DECIMAL(9,2))", Types.decimal(18, 2), true, ints),
        new Stored("int32 v (DECIMAL(9,2))", Types.decimal(38, 2), true, ints),
        new Stored("int64 v (DECIMAL(18,2))", Types.decimal(30, 2), true, longs),
        new Stored(
            "int64 v (DECIMAL(6,2))", Types.decimal(6, 2), true, (row, i) -> row.add(0, i - 100L)),
        new Stored(
            "fixed_len_byte_array(4) v (DECIMAL(9,2))",
            Types.decimal(20, 2),
            true,
            (row, i) -> row.add(0, bigEndian((i - 100) * 1001L, 4))),
        new Stored("fixed_len_byte_array(16) v (DECIMAL(9,2))", Types.decimal(9, 2), true, bytes),
        new Stored("binary v (DECIMAL(9,2))", Types.decimal(9, 2), false, bytes),
        new Stored("binary v", Types.UUID, true, bytes),
        new Stored("binary v", Types.fixed(16), true, bytes),
        new Stored("fixed_len_byte_array(16) v", Types.BINARY, true, bytes));
  }

  /** The files have no field ids. One holds the even-numbered values, and the other the rest. */
  @ParameterizedTest
  @MethodSource("storedTypes")
  void valuesAreHashedAsTheyAreStored(Stored stored) throws IOException {
    Schema schema = schemaOf(stored.readAs());
    Path even = write(stored.column(), (row, i) -> stored.add().accept(row, 2 * i));
    Path odd = write(stored.column(), (row, i) -> stored.add().accept(row, 2 * i + 1));
    Predicate<Object> finds = value -> kept(even, schema, Filter.equal("v", value)) > 0;

    assertThat(BloomFiles.firstChunk(even).isSetBloom_filter_offset()).isTrue();
    if (stored.skips()) {
      assertTellsApart(finds, valuesOf(even, schema), valuesOf(odd, schema));
    } else {
      assertThat(valuesOf(even, schema)).allMatch(finds);
    }
  }

  private Path write(String column, BiConsumer<Group, Integer> add) throws IOException {
    return ExampleFiles.write(
        folder,
        "required " + column + ";",
        COUNT,
        add,
        builder -> builder.withDictionaryEncoding(false).withBloomFilterNDV("v", 2 * COUNT));
  }

  private static List<Object> valuesOf(Path file, Schema schema) {
    return ParquetFiles.read(file, schema.struct(), COUNT).stream()
        .<Object>map(row -> row.get(0))
        .toList();
  }

  @Test
  void aValueThatTheStoredTypeCannotHoldIsNotFound() throws IOException {
    Path file =
        write("fixed_len_byte_array(2) v (DECIMAL(4,0))", (row, i) -> row.add(0, bigEndian(i, 2)));
    ExampleFiles.editChunks(file, chunk -> chunk.getMeta_data().unsetStatistics());

    assertThat(
            kept(file, schemaOf(Types.decimal(20, 0)), Filter.equal("v", new BigDecimal(32_768))))
        .isZero();
  }

  @Test
  void eitherZeroFindsTheOther() throws IOException {
    for (float zero : new float[] {0f, -0f}) {
      Path floats = write("float v", (row, i) -> row.add(0, i == 0 ? zero : i));
      Path doubles = write("double v", (row, i) -> row.add(0, i == 0 ? zero : (double) i));

      assertThat(kept(floats, schemaOf(Types.FLOAT), Filter.equal("v", -zero))).isEqualTo(COUNT);
      for (Path file : List.of(floats, doubles)) {
        Schema schema = schemaOf(Types.DOUBLE);
        assertThat(kept(file, schema, Filter.equal("v", -zero))).isEqualTo(COUNT);
        assertThat(kept(file, schema, Filter.equal("v", Double.NaN).negate())).isEqualTo(COUNT);
        assertThat(kept(file, schema, Filter.in("v", List.of(Double.NaN, 7.0)))).isEqualTo(COUNT);
      }
    }
  }
}
