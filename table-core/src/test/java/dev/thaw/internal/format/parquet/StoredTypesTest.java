package dev.thaw.internal.format.parquet;

import static dev.thaw.internal.format.parquet.ParquetFiles.assertHolds;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.CorruptFileException;
import dev.thaw.internal.data.value.Decimals;
import dev.thaw.internal.data.value.JavaScalars;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/** Values that are stored as one type and wanted as another. */
class StoredTypesTest {
  @TempDir Path folder;

  private static StructType column(Type type) {
    return Schema.builder().optional("v", type).build().struct();
  }

  /** Has the value, a null and the value again. */
  private Path file(String field, Consumer<Group> value) throws IOException {
    return ExampleFiles.write(
        folder,
        "optional " + field + " = 1;",
        3,
        (group, row) -> {
          if (row != 1) {
            value.accept(group);
          }
        });
  }

  /** Also checks that the statistics, converted alike, admit the value. */
  private static void assertReads(Path file, Type type, Object value) {
    StructType struct = column(type);
    assertHolds(file, struct, List.of(Row.of(value), Row.of((Object) null), Row.of(value)));
    ValueRange wanted = ValueRange.only(JavaScalars.fromJava(struct.field(0), value));
    RoaringBitmap rows = ParquetFiles.all(3);
    try (RowFileReader reader = ParquetFiles.open(file)) {
      reader.prune(rows, ranges -> ranges.apply(struct.field(0)).overlaps(wanted));
    }
    assertThat(rows.getCardinality()).isEqualTo(3);
  }

  private static void assertRefused(Path file, Type type, String problem) {
    assertThatThrownBy(() -> ParquetFiles.read(file, column(type), 3))
        .isInstanceOf(CorruptFileException.class)
        .hasMessageContainingAll(file.toString(), "'v'", problem);
  }

  @Test
  void promotesNumbersAndDates() throws IOException {
    assertReads(file("int32 v", row -> row.add(0, -5)), Types.LONG, -5L);
    assertReads(file("float v", row -> row.add(0, 0.1f)), Types.DOUBLE, (double) 0.1f);
    Path date = file("int32 v (DATE)", row -> row.add(0, -1));
    assertReads(date, Types.TIMESTAMP, LocalDateTime.parse("1969-12-31T00:00"));
    assertReads(date, Types.TIMESTAMP_NS, LocalDateTime.parse("1969-12-31T00:00"));
    assertRefused(
        file("int32 v (DATE)", row -> row.add(0, 200_000)), Types.TIMESTAMP_NS, "does not fit");
  }

  @Test
  void readsUnsignedIntegersThatFit() throws IOException {
    assertReads(file("int32 v (UINT_8)", row -> row.add(0, 255)), Types.INT, 255);
    Path large = file("int32 v (UINT_32)", row -> row.add(0, -1));
    assertReads(large, Types.LONG, 4_294_967_295L);
    assertRefused(large, Types.INT, "does not fit");
    assertReads(file("int64 v (UINT_64)", row -> row.add(0, 7L)), Types.LONG, 7L);
    assertRefused(file("int64 v (UINT_64)", row -> row.add(0, -1L)), Types.LONG, "does not fit");
  }

  @Test
  void convertsTimeUnits() throws IOException {
    assertReads(
        file("int32 v (TIME(MILLIS,false))", row -> row.add(0, 1_001)),
        Types.TIME,
        LocalTime.parse("00:00:01.001"));
    assertReads(
        file("int64 v (TIME(NANOS,false))", row -> row.add(0, 1_999L)),
        Types.TIME,
        LocalTime.parse("00:00:00.000001"));
    Path millis = file("int64 v (TIMESTAMP(MILLIS,true))", row -> row.add(0, -1L));
    assertReads(millis, Types.TIMESTAMPTZ, Instant.ofEpochMilli(-1));
    assertReads(millis, Types.TIMESTAMPTZ_NS, Instant.ofEpochMilli(-1));
    ExampleFiles.editFooter(
        millis, footer -> footer.getSchema().forEach(SchemaElement::unsetLogicalType));
    assertReads(millis, Types.TIMESTAMPTZ, Instant.ofEpochMilli(-1));
    assertReads(
        file("int64 v (TIMESTAMP(NANOS,true))", row -> row.add(0, -1L)),
        Types.TIMESTAMPTZ,
        Instant.EPOCH.minusNanos(1_000));
    assertReads(
        file("int64 v (TIMESTAMP(MICROS,true))", row -> row.add(0, 3L)),
        Types.TIMESTAMPTZ_NS,
        Instant.EPOCH.plusNanos(3_000));
  }

  @ParameterizedTest
  @CsvSource({
    "2024-02-29T23:59:59.123456789, true",
    "1677-09-21T00:12:43.145224192, true",
    "0001-01-01T00:00:01, false",
    "9999-12-31T12:00, false"
  })
  void readsInt96(LocalDateTime time, boolean fitsNanos) throws IOException {
    Path file =
        file(
            "int96 v",
            row ->
                row.add(
                    0,
                    new NanoTime(
                        (int) time.toLocalDate().toEpochDay() + 2_440_588,
                        time.toLocalTime().toNanoOfDay())));

    assertReads(file, Types.TIMESTAMP, time.truncatedTo(ChronoUnit.MICROS));
    if (fitsNanos) {
      assertReads(file, Types.TIMESTAMPTZ_NS, time.toInstant(ZoneOffset.UTC));
    } else {
      assertRefused(file, Types.TIMESTAMP_NS, "does not fit");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {-999_999_999, -129, 0, 128})
  void readsDecimalsOfEveryPhysicalType(int unscaled) throws IOException {
    BigInteger big = BigInteger.valueOf(unscaled);
    List<Path> files = new ArrayList<>();
    files.add(file("int32 v (DECIMAL(9,2))", row -> row.add(0, unscaled)));
    files.add(file("int64 v (DECIMAL(9,2))", row -> row.add(0, (long) unscaled)));
    files.add(
        file(
            "binary v (DECIMAL(9,2))",
            row -> row.add(0, Binary.fromConstantByteArray(big.toByteArray()))));
    for (int width : new int[] {4, 16, 20}) {
      files.add(
          file(
              "fixed_len_byte_array(" + width + ") v (DECIMAL(9,2))",
              row -> row.add(0, Binary.fromConstantByteArray(Decimals.toFixed(big, width)))));
    }

    for (Path file : files) {
      for (int precision : new int[] {9, 18, 38}) {
        assertReads(file, Types.decimal(precision, 2), new BigDecimal(big, 2));
      }
      assertRefused(file, Types.decimal(9, 3), "decimal(9, 2)");
    }
  }

  @Test
  void refusesTypesThatDoNotMatch() throws IOException {
    Path text = file("binary v (STRING)", row -> row.add(0, "abc"));
    assertReads(text, Types.fixed(3), ByteBuffer.wrap("abc".getBytes(UTF_8)));
    assertRefused(text, Types.fixed(4), "does not fit");
    assertRefused(text, Types.LONG, "cannot be read as long");
    assertRefused(text, Types.list(Types.STRING), "cannot be read as list");
    assertRefused(file("int64 v", row -> row.add(0, 1L)), Types.DOUBLE, "INT64");
  }

  @Test
  void anUnknownColumnIgnoresWhatIsStored() throws IOException {
    assertHolds(
        file("int64 v", row -> row.add(0, 1L)),
        column(Types.UNKNOWN),
        Collections.nCopies(3, Row.of((Object) null)));
  }
}
