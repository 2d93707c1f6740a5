package dev.thaw.internal.format.parquet;

import static dev.thaw.internal.format.parquet.BloomFiles.filtered;
import static dev.thaw.internal.format.parquet.BloomFiles.firstChunk;
import static dev.thaw.internal.format.parquet.BloomFiles.kept;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.format.AbsentColumns;
import dev.thaw.internal.format.NameMapping;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.format.RowFileWriter;
import dev.thaw.internal.format.parquet.read.ParquetReader;
import dev.thaw.internal.format.parquet.write.ParquetWriter;
import dev.thaw.internal.storage.RemoteFile;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.IcebergValues;
import dev.thaw.testing.RandomRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.stream.LongStream;
import org.apache.iceberg.types.TypeUtil;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

/** When bloom filters are written and read, how large they are, and what damage does. */
class BloomFilterTest {
  private static final Schema SCHEMA = Schema.builder().optional("v", Types.LONG).build();
  private static final Schema WIDER =
      Schema.builder().optional("v", Types.LONG).optional("w", Types.LONG).build();
  private static final Filter PRESENT = Filter.equal("v", 10L);
  private static final Filter ABSENT = Filter.equal("v", 11L);

  @TempDir Path folder;
  private long mostBuffered;

  private Path write(int count, IntToLongFunction value, Map<String, String> properties) {
    Path file = folder.resolve(UUID.randomUUID() + ".parquet");
    mostBuffered = 0;
    try (RowFileWriter writer = ParquetFiles.create(file, SCHEMA.struct(), properties)) {
      Batch batch = Batch.empty(SCHEMA.struct());
      for (int i = 0; i < count; i++) {
        ((LongVector) batch.column(0)).append(value.applyAsLong(i));
        batch.endRows(1);
        if (batch.isFull() || i == count - 1) {
          writer.write(batch);
          batch.clear();
          mostBuffered = Math.max(mostBuffered, writer.bufferedBytes());
        }
      }
      writer.finish();
    }
    return file;
  }

  private Path evenNumbers(int count, Object... properties) {
    return write(count, i -> 2L * i, filtered(properties));
  }

  private static BloomFilter firstFilter(Path file) throws IOException {
    try (ParquetFileReader reader = ExampleFiles.open(file)) {
      return reader.readBloomFilter(reader.getRowGroups().get(0).getColumns().get(0));
    }
  }

  private static long found(BloomFilter filter, LongStream values) {
    return values.filter(value -> filter.findHash(filter.hash(value))).count();
  }

  @ParameterizedTest
  @CsvSource({
    "20, 0.01, 32",
    "3000, 0.01, 4096",
    "3000, 0.0001, 16384",
    "3000, 0.3, 2048",
    "190000, 0.01, 262144"
  })
  void theSizeFollowsTheValuesAndTheRate(int count, double rate, int bytes) throws IOException {
    BloomFilter filter = firstFilter(evenNumbers(count, "bloom-filter-fpp.column.v", rate));

    assertThat(filter.getBitsetSize()).isEqualTo(bytes);
    assertThat(found(filter, LongStream.range(0, count).map(i -> 2 * i))).isEqualTo(count);
    assertThat(found(filter, LongStream.range(0, 50_000).map(i -> 2 * i + 1)) / 50_000.0)
        .isLessThan(rate);
  }

  @Test
  void repeatedValuesCountOnce() throws IOException {
    BloomFilter filter = firstFilter(write(20_000, i -> i % 500, filtered("dict-size-bytes", 1)));

    assertThat(filter.getBitsetSize()).isEqualTo(1024);
    assertThat(found(filter, LongStream.range(0, 500))).isEqualTo(500);
  }

  @Test
  void propertiesLimitTheSizeToAPowerOfTwo() throws IOException {
    assertThat(firstFilter(evenNumbers(3000, "bloom-filter-max-bytes", 3000)).getBitsetSize())
        .isEqualTo(2048);
    assertThat(firstFilter(evenNumbers(3000, "bloom-filter-ndv.column.v", 1000)).getBitsetSize())
        .isEqualTo(2048);
    assertThat(firstFilter(evenNumbers(20, "bloom-filter-ndv.column.v", 1_000_000)).getBitsetSize())
        .isEqualTo(32);
    assertThat(firstFilter(evenNumbers(3000, "bloom-filter-max-bytes", 1))).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "fpp.column.v, 0",
    "fpp.column.v, 1",
    "fpp.column.v, NaN",
    "ndv.column.v, 0",
    "max-bytes, 1MB"
  })
  void aBadPropertyIsRefusedByName(String name, String value) {
    assertThatThrownBy(
            () ->
                ParquetWriter.checkProperties(
                    ParquetFiles.properties("bloom-filter-" + name, value)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("'write.parquet.bloom-filter-" + name + "' is '" + value + "'");
  }

  @Test
  void aDictionaryReplacesTheFilterOnlyIfEveryPageUsesIt() throws IOException {
    Map<String, String> properties = filtered("page-row-limit", 100);
    assertThat(firstFilter(write(1000, i -> i % 10, properties))).isNull();

    Path mixed = write(1000, i -> i < 500 ? i % 10 : i, properties);
    assertThat(firstChunk(mixed).isSetDictionary_page_offset()).isTrue();
    assertThat(
            found(
                firstFilter(mixed),
                LongStream.concat(LongStream.range(0, 10), LongStream.range(500, 1000))))
        .isEqualTo(510);
  }

  @Test
  void nestedFieldsGoByIcebergsNames() throws IOException {
    Schema schema = RandomRows.allTypes();
    Map<String, String> properties = ParquetFiles.properties("dict-size-bytes", 1);
    TypeUtil.indexNameById(IcebergValues.toIceberg(schema).asStruct())
        .values()
        .forEach(
            name -> properties.put("write.parquet.bloom-filter-enabled.column." + name, "true"));
    Path file = folder.resolve("all.parquet");
    List<Row> rows = new RandomRows(1).rows(schema.struct(), 100);

    ParquetFiles.write(file, schema.struct(), rows, properties);

    assertThat(ExampleFiles.footer(file).getRow_groups().get(0).getColumns())
        .extracting(chunk -> chunk.getMeta_data())
        .allMatch(
            chunk -> chunk.isSetBloom_filter_offset() != chunk.getType().name().equals("BOOLEAN"));
    ParquetFiles.assertSameRows(schema.struct(), IcebergFiles.read(file, schema.struct()), rows);
  }

  @Test
  void aFullFilterEndsItsRowGroupAndItsMemoryIsCounted() throws IOException {
    write(700_000, i -> 2L * i, Map.of());
    long unfiltered = mostBuffered;
    evenNumbers(700_000);
    assertThat(mostBuffered - unfiltered).isEqualTo(1 << 20);

    Path file = evenNumbers(900_000);
    assertThat(ExampleFiles.footer(file).getRow_groups()).hasSize(2);
    assertThat(found(firstFilter(file), LongStream.range(0, 50_000).map(i -> 2 * i + 1)))
        .isLessThan(600);
    assertThat(kept(file, SCHEMA, Filter.in("v", List.of(11L, 1_799_998L)))).isBetween(1, 150_000);
  }

  @Test
  void onlyEqualitiesThatDecideTheConditionSkip() {
    Path file = evenNumbers(1000);
    Filter lacking = Filter.equal("w", 11L);

    assertThat(
            List.of(
                ABSENT,
                ABSENT.and(PRESENT),
                ABSENT.and(lacking),
                ABSENT.or(Filter.equal("v", 13L)),
                ABSENT.or(Filter.isNull("v")),
                ABSENT.or(Filter.less("v", 0L)),
                ABSENT.negate().or(lacking).negate()))
        .allMatch(filter -> kept(file, WIDER, filter) == 0);
    assertThat(
            List.of(
                PRESENT,
                lacking,
                ABSENT.negate(),
                ABSENT.or(PRESENT),
                ABSENT.or(lacking),
                ABSENT.or(Filter.less("v", 1L)),
                ABSENT.and(PRESENT).negate(),
                Filter.in("v", List.of(11L, 10L))))
        .allMatch(filter -> kept(file, WIDER, filter) == 1000);
  }

  @Test
  void aMappedColumnsFilterIsUsedUnlessAPartitionOverridesTheColumn() throws IOException {
    Path file =
        ExampleFiles.write(
            folder,
            "required int64 other; required int64 old;",
            100,
            (row, i) -> row.append("other", 11L + i).append("old", 2L * i),
            builder -> builder.withBloomFilterEnabled(true).withMaxBloomFilterBytes(1024));
    NameMapping mapping =
        new NameMapping(
            null,
            Map.of("old", new NameMapping(1, Map.of()), "other", new NameMapping(2, Map.of())));
    for (Map<Integer, Object> constants :
        List.of(Map.<Integer, Object>of(), Map.<Integer, Object>of(1, 11L))) {
      RoaringBitmap rows = ParquetFiles.all(100);
      try (RowFileReader reader =
          ParquetReader.open(
              Storage.local().open(file.toString()), mapping, new AbsentColumns("f", constants))) {
        reader.pruneByBloomFilters(rows, Condition.bind(ABSENT, SCHEMA));
      }
      assertThat(rows.isEmpty()).isEqualTo(constants.isEmpty());
    }
  }

  @Test
  void aChangedByteInThawsFilterLosesNoRow() throws IOException {
    Path file = evenNumbers(20);
    ColumnMetaData chunk = firstChunk(file);
    byte[] bytes = Files.readAllBytes(file);
    assertThat(kept(new WatchedFile(bytes), SCHEMA, ABSENT)).isZero();

    for (int i = 0; i < chunk.getBloom_filter_length(); i++) {
      byte[] damaged = bytes.clone();
      damaged[(int) chunk.getBloom_filter_offset() + i] ^= (byte) 0xFF;
      assertThat(kept(new WatchedFile(damaged), SCHEMA, ABSENT)).isEqualTo(20);
    }
  }

  private Path edited(Consumer<ColumnMetaData> edit) throws IOException {
    Path file = evenNumbers(20);
    ExampleFiles.editChunks(file, chunk -> edit.accept(chunk.getMeta_data()));
    return file;
  }

  @Test
  void aFilterWithoutALengthIsUsed() throws IOException {
    Path file = edited(ColumnMetaData::unsetBloom_filter_length);

    assertThat(kept(file, SCHEMA, ABSENT)).isZero();
    assertThat(kept(file, SCHEMA, PRESENT)).isEqualTo(20);
  }

  @Test
  void aMisplacedFilterIsIgnored() throws IOException {
    for (Consumer<ColumnMetaData> edit :
        List.<Consumer<ColumnMetaData>>of(
            chunk -> chunk.setBloom_filter_offset(4),
            chunk -> chunk.setBloom_filter_offset(-1),
            chunk -> chunk.setBloom_filter_offset(Long.MAX_VALUE),
            chunk -> chunk.setBloom_filter_length(-1),
            chunk -> chunk.setBloom_filter_length(1 << 20),
            chunk -> chunk.setBloom_filter_length(Integer.MAX_VALUE),
            chunk -> chunk.setBloom_filter_length(chunk.getBloom_filter_length() + 32))) {
      assertThat(kept(edited(edit), SCHEMA, ABSENT)).isEqualTo(20);
    }
  }

  /** The header has the size at 1, and the ids of algorithm, hash and compression at 3, 7, 11. */
  @ParameterizedTest
  @CsvSource({"1, 2, 0", "1, 2, 62", "1, 2, 63", "3, 4, 44", "7, 8, 44", "11, 12, 44", "15, 47, 0"})
  void anUnknownOrMalformedFilterIsIgnored(int from, int to, byte value) throws IOException {
    for (Path file :
        List.of(edited(chunk -> {}), edited(ColumnMetaData::unsetBloom_filter_length))) {
      byte[] bytes = Files.readAllBytes(file);
      int start = (int) firstChunk(file).getBloom_filter_offset();
      Arrays.fill(bytes, start + from, start + to, value);

      assertThat(kept(new WatchedFile(bytes), SCHEMA, ABSENT)).isEqualTo(20);
    }
  }

  @Test
  void anObjectStoreIsAskedOnlyForFiltersThatCanDecide() throws IOException {
    Path file = evenNumbers(400_000, "compression-codec", "none", "row-group-size-bytes", 500_000);
    byte[] bytes = Files.readAllBytes(file);
    List<Integer> fetched = new ArrayList<>();
    RemoteFile.Source source =
        (position, target, offset, length) -> {
          fetched.add(length);
          System.arraycopy(bytes, (int) position, target, offset, length);
        };
    byte[] tail = Arrays.copyOfRange(bytes, bytes.length - RemoteFile.TAIL_BYTES, bytes.length);

    kept(new RemoteFile("f", bytes.length, () -> source, tail), WIDER, ABSENT);
    assertThat(fetched).containsExactly(firstChunk(file).getBloom_filter_length());
    fetched.clear();
    kept(
        new RemoteFile("f", bytes.length, () -> source, tail),
        WIDER,
        ABSENT.or(Filter.isNull("w")));
    assertThat(fetched).isEmpty();
  }
}
