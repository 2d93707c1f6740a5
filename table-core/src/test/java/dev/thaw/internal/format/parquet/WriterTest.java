package dev.thaw.internal.format.parquet;

import static dev.thaw.internal.format.parquet.ParquetFiles.properties;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.format.ColumnStats;
import dev.thaw.internal.format.FileSummary;
import dev.thaw.internal.format.RowFileWriter;
import dev.thaw.internal.format.parquet.encoding.LittleEndian;
import dev.thaw.internal.format.parquet.write.ParquetWriter;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import dev.thaw.testing.Batches;
import dev.thaw.testing.RandomRows;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.LocalInputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the writer says about its rows, as parquet-java sees it, and what it refuses. */
class WriterTest {
  @TempDir Path folder;

  private static StructType column(Type type) {
    return Schema.builder().optional("v", type).build().struct();
  }

  private FileSummary write(
      String name, Type type, Map<String, String> properties, Object... values) {
    return ParquetFiles.write(
        folder.resolve(name),
        column(type),
        Arrays.stream(values).map(value -> Row.of(value)).toList(),
        properties);
  }

  private static ColumnChunkMetaData firstChunk(ParquetFileReader reader) {
    return reader.getRowGroups().get(0).getColumns().get(0);
  }

  @Test
  void summarizesEveryColumnExactly() {
    StructType type = RandomRows.allTypesV3().struct();
    List<Row> rows = new RandomRows(1).rows(type, 400);
    Batch batch = Batches.of(type, rows);

    FileSummary summary =
        ParquetFiles.write(
            folder.resolve("f"),
            type,
            rows,
            properties("page-row-limit", 31, "row-group-size-bytes", 80_000));

    Metrics judged =
        ParquetUtil.fileMetrics(
            org.apache.iceberg.Files.localInput(folder.resolve("f").toFile()),
            MetricsConfig.getDefault());
    judged
        .columnSizes()
        .forEach((id, size) -> assertThat(summary.columns().get(id).sizeInBytes()).isEqualTo(size));
    summary
        .columns()
        .forEach(
            (id, stats) -> {
              Leaf leaf = Leaf.find(type, id);
              if (leaf != null) {
                List<Object> all =
                    IntStream.range(0, 400)
                        .mapToObj(row -> Scalars.get(leaf.type(), leaf.in(batch), row))
                        .toList();
                List<Object> sorted =
                    all.stream()
                        .filter(value -> value != null && !Scalars.isNaN(value))
                        .sorted(Scalars::compare)
                        .toList();
                long nans = all.stream().filter(Scalars::isNaN).count();
                assertThat(stats)
                    .as(leaf.field().name())
                    .isEqualTo(
                        new ColumnStats(
                            stats.sizeInBytes(),
                            400,
                            Collections.frequency(all, null),
                            nans,
                            sorted.get(0),
                            sorted.get(sorted.size() - 1)));
              }
            });
  }

  @Test
  void schemaStatisticsAndPageIndexesEqualThoseOfIceberg() throws IOException {
    StructType type =
        new StructType(
            RandomRows.allTypesV3().columns().stream()
                .filter(field -> !field.toString().matches(".*(float|double).*"))
                .toList());
    List<Row> rows = new RandomRows(2).rows(type, 300);
    Map<String, String> properties = properties("page-row-limit", 100);
    ParquetFiles.write(folder.resolve("ours"), type, rows, properties);
    IcebergFiles.write(folder.resolve("theirs"), type, rows, properties);

    try (ParquetFileReader ours = ExampleFiles.open(folder.resolve("ours"));
        ParquetFileReader theirs = ExampleFiles.open(folder.resolve("theirs"))) {
      assertThat(ours.getFileMetaData().getSchema().toString())
          .isEqualTo(theirs.getFileMetaData().getSchema().toString());
      for (int i = 0; i < ours.getRowGroups().get(0).getColumns().size(); i++) {
        ColumnChunkMetaData our = ours.getRowGroups().get(0).getColumns().get(i);
        ColumnChunkMetaData their = theirs.getRowGroups().get(0).getColumns().get(i);
        assertThat(our.getValueCount()).isEqualTo(their.getValueCount());
        assertThat(ours.readColumnIndex(our).getNullCounts())
            .isEqualTo(theirs.readColumnIndex(their).getNullCounts());
        assertThat(ours.readOffsetIndex(our).getFirstRowIndex(2)).isEqualTo(200);
        // Writers may shorten long values differently.
        if (ours.readColumnIndex(our).getMinValues().stream().allMatch(min -> min.remaining() < 60)
            && ours.readColumnIndex(our).getMaxValues().stream()
                .allMatch(max -> max.remaining() < 60)) {
          assertThat(our.getStatistics().toString()).isEqualTo(their.getStatistics().toString());
          assertThat(ours.readColumnIndex(our))
              .as("%s", our.getPath())
              .returns(theirs.readColumnIndex(their).getMinValues(), index -> index.getMinValues())
              .returns(theirs.readColumnIndex(their).getMaxValues(), index -> index.getMaxValues())
              .returns(
                  theirs.readColumnIndex(their).getBoundaryOrder(),
                  index -> index.getBoundaryOrder());
        }
      }
    }
  }

  /**
   * Dictionaries and bounds compare eight bytes at a time, with zeros for those that a value lacks.
   */
  @Test
  void valuesThatDifferOnlyInLengthOrInOneByteStayApart() throws IOException {
    Random random = new Random(3);
    for (int round = 0; round < 60; round++) {
      List<String> distinct = new ArrayList<>();
      for (int i = 0; i < 6; i++) {
        char[] text = new char[round / 3 + random.nextInt(3)];
        if (text.length > 0 && random.nextBoolean()) {
          text[random.nextInt(text.length)] = 1;
        }
        distinct.add(new String(text));
      }
      List<String> values = random.ints(100, 0, distinct.size()).mapToObj(distinct::get).toList();

      FileSummary summary = write("f" + round, Types.STRING, Map.of(), values.toArray());

      assertThat(summary.columns().get(1))
          .returns(Bytes.wrap(Collections.min(values).getBytes(UTF_8)), ColumnStats::min)
          .returns(Bytes.wrap(Collections.max(values).getBytes(UTF_8)), ColumnStats::max);
      assertThat(IcebergFiles.read(folder.resolve("f" + round), column(Types.STRING)))
          .isEqualTo(values.stream().map(Row::of).toList());
    }
  }

  @Test
  void parquetJavaAcceptsTheChecksums() throws IOException {
    write("f", Types.STRING, Map.of(), "a", "a", null, "a");
    ParquetReadOptions options = ParquetReadOptions.builder().usePageChecksumVerification().build();

    try (ParquetFileReader reader =
            ParquetFileReader.open(new LocalInputFile(folder.resolve("f")), options);
        PageReadStore pages = reader.readNextRowGroup()) {
      assertThat(
              pages
                  .getPageReader(reader.getFileMetaData().getSchema().getColumns().get(0))
                  .readPage()
                  .getCrc())
          .isPresent();
    }
  }

  @Test
  void zerosAreWidenedAndNaNsRemoveBounds() throws IOException {
    assertThat(write("zero", Types.DOUBLE, Map.of(), 0.0).columns().get(1).min())
        .isEqualTo(Double.valueOf(0.0));
    ColumnStats mixed =
        write("nan", Types.FLOAT, Map.of(), 0f, Float.NaN, -0f, null).columns().get(1);

    assertThat(mixed).isEqualTo(new ColumnStats(mixed.sizeInBytes(), 4, 1, 1, -0.0, 0.0));
    Statistics zero =
        ExampleFiles.footer(folder.resolve("zero"))
            .getRow_groups()
            .get(0)
            .getColumns()
            .get(0)
            .getMeta_data()
            .getStatistics();
    assertThat(LittleEndian.getLong(zero.getMin_value(), 0))
        .isEqualTo(Double.doubleToLongBits(-0.0));
    assertThat(LittleEndian.getLong(zero.getMax_value(), 0)).isZero();
    try (ParquetFileReader reader = ExampleFiles.open(folder.resolve("nan"))) {
      assertThat(firstChunk(reader).getStatistics().hasNonNullValue()).isFalse();
      assertThat(reader.readColumnIndex(firstChunk(reader))).isNull();
    }
  }

  @Test
  void shortenedBoundsStillHoldAndStayText() throws IOException {
    List<String> texts = new ArrayList<>();
    for (int letter : new int[] {'z', 0x7F, 0xFF, 0x7FF, 0xD7FF, 0xFFFF, 0x1F600, 0x10FFFF}) {
      IntStream.range(0, 4)
          .forEach(lead -> texts.add("a".repeat(lead) + Character.toString(letter).repeat(70)));
    }
    write("f", Types.STRING, properties("page-row-limit", 1), texts.toArray());

    try (ParquetFileReader reader = ExampleFiles.open(folder.resolve("f"))) {
      var index = reader.readColumnIndex(firstChunk(reader));
      for (int page = 0; page < texts.size(); page++) {
        Bytes value = Bytes.utf8(texts.get(page));
        Bytes min = Bytes.copyOf(index.getMinValues().get(page));
        Bytes max = Bytes.copyOf(index.getMaxValues().get(page));
        assertThat(value).isBetween(min, max);
        assertThat(List.of(min, max)).allMatch(bound -> Bytes.utf8(bound.text()).equals(bound));
        assertThat(min.length()).isLessThanOrEqualTo(64);
        assertThat(max.length() <= 64 || page % 4 == 0).isTrue();
      }
    }
  }

  @Test
  void usesADictionaryOnlyWhileItPays() throws IOException {
    Map<String, String> pages = properties("page-row-limit", 5000);
    write(
        "few", Types.LONG, pages, LongStream.range(0, 10_000).map(i -> i % 900).boxed().toArray());
    write("unique", Types.LONG, pages, LongStream.range(0, 10_000).boxed().toArray());
    write(
        "mixed",
        Types.LONG,
        pages,
        LongStream.range(0, 10_000).map(i -> i < 5000 ? 0 : i).boxed().toArray());

    for (String name : List.of("few", "unique", "mixed")) {
      try (ParquetFileReader reader = ExampleFiles.open(folder.resolve(name))) {
        assertThat(firstChunk(reader).getEncodingStats().hasDictionaryPages())
            .isEqualTo(!name.equals("unique"));
        assertThat(firstChunk(reader).getEncodingStats().hasNonDictionaryEncodedPages())
            .isEqualTo(!name.equals("few"));
      }
    }
  }

  @Test
  void accountsForItsMemoryAndLength() {
    StructType type =
        Schema.builder().required("id", Types.LONG).optional("v", Types.BINARY).build().struct();
    Random random = new Random(3);
    List<Row> rows =
        ParquetFiles.rows(
            3000,
            i -> {
              byte[] noise = new byte[1000];
              random.nextBytes(noise);
              return Row.of((long) i, ByteBuffer.wrap(noise));
            });
    try (RowFileWriter writer = ParquetFiles.create(folder.resolve("f"), type, Map.of())) {
      writer.write(Batches.of(type, rows.subList(0, 1)));
      assertThat(writer.bufferedBytes()).isBetween(1_000L, 8_000L);
      writer.write(Batches.of(type, rows.subList(1, 3000)));
      assertThat(writer.bufferedBytes()).isBetween(3_000_000L, 5_000_000L);
      long estimate = writer.estimatedLength();
      writer.flush();
      assertThat(writer.bufferedBytes()).isLessThan(10_000);
      assertThat(writer.finish().sizeInBytes())
          .isBetween(estimate * 95 / 100, estimate * 105 / 100);
    }
    ParquetFiles.assertHolds(folder.resolve("f"), type, rows);
  }

  @Test
  void cannotFinishAfterARefusedBatch() {
    StructType type =
        Schema.builder().optional("a", Types.INT).required("b", Types.INT).build().struct();
    try (RowFileWriter writer = ParquetFiles.create(folder.resolve("f"), type, Map.of())) {
      assertThatThrownBy(() -> writer.write(Batches.of(type, List.of(Row.of(1, null)))))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining("'b'");
      assertThatThrownBy(writer::finish).isInstanceOf(IllegalStateException.class);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "compression-codec, brotli, zstd",
    "compression-level, 23, to 22",
    "row-group-size-bytes, 128MB, whole number",
    "page-size-bytes, 0, from 1",
    "page-row-limit, -1, from 1",
    "dict-size-bytes, 9999999999, from 1 to",
  })
  void namesABadPropertyAndItsValidValues(String name, String value, String valid) {
    assertThatThrownBy(() -> ParquetWriter.checkProperties(properties(name, value)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("Property 'write.parquet." + name, value, valid);
  }

  @ParameterizedTest
  @CsvSource({"gzip, 0", "gzip, 9", "gzip, BEST_SPEED", "zstd, -5", "zstd, 12"})
  void takesCompressionLevels(String codec, String level) {
    Object[] values = IntStream.range(0, 3000).mapToObj(i -> "value " + i).toArray();

    long size =
        write(
                "f",
                Types.STRING,
                properties("compression-codec", codec, "compression-level", level),
                values)
            .sizeInBytes();

    assertThat(size > 30_000).isEqualTo(level.equals("0"));
    ParquetFiles.assertHolds(
        folder.resolve("f"), column(Types.STRING), ParquetFiles.rows(3000, i -> Row.of(values[i])));
  }
}
