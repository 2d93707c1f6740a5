package dev.thaw.internal.format.parquet;

import static dev.thaw.internal.format.parquet.ParquetFiles.assertHolds;
import static dev.thaw.internal.format.parquet.ParquetFiles.assertSameRows;
import static dev.thaw.internal.format.parquet.ParquetFiles.properties;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.format.FileSummary;
import dev.thaw.row.Row;
import dev.thaw.schema.StructType;
import dev.thaw.testing.RandomRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every type, between Thaw and Iceberg's library, in both directions. */
class RoundTripTest {
  private static final StructType TYPE = RandomRows.allTypesV3().struct();

  @TempDir Path folder;

  /** Rows drawn from few distinct ones keep to dictionaries; fresh ones at the end outgrow them. */
  private static List<Row> rows(int count, int distinct) {
    RandomRows random = new RandomRows(count);
    List<Row> pool = random.rows(TYPE, distinct);
    Random picks = new Random(distinct);
    return ParquetFiles.rows(
        count, i -> i < count * 0.7 ? pool.get(picks.nextInt(distinct)) : random.row(TYPE));
  }

  @ParameterizedTest
  @CsvSource({
    "zstd,    2300, 40,  2048, 20000, 1048576, 2097152, 134217728",
    "ZSTD,    1,    1,   1,    20000, 1048576, 2097152, 134217728",
    "snappy,  500,  3,   77,   61,    1048576, 200,     134217728",
    "gzip,    300,  300, 300,  20000, 333,     2097152, 134217728",
    "lz4,     400,  9,   1,    33,    1048576, 2097152, 60000",
    "LZ4_raw, 40,   2,   7,    1,     1048576, 2097152, 134217728",
    "none,    600,  1,   511,  129,   1000,    1,       100000",
    "uncompressed, 9, 9, 9,    20000, 1,       2097152, 1",
  })
  void thawAndIcebergReadWhatThawWrites(
      String codec,
      int count,
      int distinct,
      int batchRows,
      int pageRows,
      int pageBytes,
      int dictionaryBytes,
      int groupBytes)
      throws IOException {
    Path file = folder.resolve("thaw.parquet");
    List<Row> rows = rows(count, distinct);
    Map<String, String> properties =
        properties(
            "compression-codec",
            codec,
            "page-row-limit",
            pageRows,
            "page-size-bytes",
            pageBytes,
            "dict-size-bytes",
            dictionaryBytes,
            "row-group-size-bytes",
            groupBytes);

    FileSummary summary = ParquetFiles.write(file, TYPE, rows, properties, batchRows);

    assertThat(summary.rowCount()).isEqualTo(count);
    assertThat(summary.sizeInBytes()).isEqualTo(Files.size(file));
    assertThat(summary.splitOffsets().size() > 1).isEqualTo(groupBytes < 1_000_000);
    assertHolds(file, TYPE, rows);
    assertSameRows(TYPE, IcebergFiles.read(file, TYPE), rows);
  }

  @ParameterizedTest
  @CsvSource({
    "zstd,         v1, 2300, 40,  20000, 2097152, 134217728",
    "snappy,       v1, 500,  5,   53,    150,     134217728",
    "gzip,         v2, 500,  500, 20000, 2097152, 50000",
    "lz4_raw,      v2, 700,  5,   131,   100,     134217728",
    "uncompressed, v2, 30,   2,   1,     2097152, 134217728",
  })
  void thawReadsWhatIcebergWrites(
      String codec,
      String version,
      int count,
      int distinct,
      int pageRows,
      int dictionaryBytes,
      int groupBytes)
      throws IOException {
    Path file = folder.resolve("iceberg.parquet");
    List<Row> rows = rows(count, distinct);

    IcebergFiles.write(
        file,
        TYPE,
        rows,
        properties(
            "compression-codec",
            codec,
            "page-version",
            version,
            "page-row-limit",
            pageRows,
            "dict-size-bytes",
            dictionaryBytes,
            "row-group-size-bytes",
            groupBytes));

    assertHolds(file, TYPE, rows);
  }

  @Test
  void aFileMayHaveNoRows() throws IOException {
    Path file = folder.resolve("empty.parquet");

    assertThat(ParquetFiles.write(file, TYPE, List.of(), Map.of()).splitOffsets()).isEmpty();

    assertHolds(file, TYPE, List.of());
    assertThat(IcebergFiles.read(file, TYPE)).isEmpty();
  }
}
