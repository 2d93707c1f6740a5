package dev.thaw.internal.format.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.format.AbsentColumns;
import dev.thaw.internal.format.FileSummary;
import dev.thaw.internal.format.NameMapping;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.format.RowFileWriter;
import dev.thaw.internal.format.parquet.read.ParquetReader;
import dev.thaw.internal.format.parquet.write.ParquetWriter;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.schema.StructType;
import dev.thaw.testing.Batches;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/** Short ways to write and read files with Thaw. */
final class ParquetFiles {
  private ParquetFiles() {}

  /** Takes names without their {@code write.parquet.} prefix, each followed by its value. */
  static Map<String, String> properties(Object... namesAndValues) {
    Map<String, String> properties = new HashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      properties.put("write.parquet." + namesAndValues[i], namesAndValues[i + 1].toString());
    }
    return properties;
  }

  static RowFileWriter create(Path file, StructType type, Map<String, String> properties) {
    return ParquetWriter.create(Storage.local(), file.toString(), type, properties);
  }

  static FileSummary write(
      Path file, StructType type, List<Row> rows, Map<String, String> properties) {
    return write(file, type, rows, properties, Batch.MAX_ROWS);
  }

  static FileSummary write(
      Path file, StructType type, List<Row> rows, Map<String, String> properties, int batchRows) {
    try (RowFileWriter writer = create(file, type, properties)) {
      for (int from = 0; from < rows.size(); from += batchRows) {
        writer.write(Batches.of(type, rows.subList(from, Math.min(rows.size(), from + batchRows))));
      }
      return writer.finish();
    }
  }

  static RowFileReader open(Path file) {
    return open(Storage.local().open(file.toString()));
  }

  static RowFileReader open(InputFile file) {
    return ParquetReader.open(file, NameMapping.NONE, new AbsentColumns(file.location(), Map.of()));
  }

  static RoaringBitmap all(int count) {
    return RoaringBitmap.bitmapOfRange(0, count);
  }

  static List<Row> read(Path file, StructType type, int count) {
    try (RowFileReader reader = open(file)) {
      return Batches.rows(type, reader.read(type, all(count)));
    }
  }

  static List<Row> rows(int count, IntFunction<Row> row) {
    return IntStream.range(0, count).mapToObj(row).toList();
  }

  /** Reads all the rows, and then random selections of them, through one reader. */
  static void assertHolds(Path file, StructType type, List<Row> expected) {
    Random random = new Random(expected.size());
    try (RowFileReader reader = open(file)) {
      assertReads(reader, type, expected, all(expected.size()));
      for (int gap : new int[] {2, 30, expected.size() / 2 + 2}) {
        RoaringBitmap selection = new RoaringBitmap();
        for (long row = random.nextInt(gap); row < expected.size(); row += random.nextInt(gap)) {
          long end =
              Math.min(
                  expected.size(), row + 1 + (random.nextBoolean() ? 0 : random.nextInt(gap / 2)));
          selection.add(row, end);
          row = end;
        }
        assertReads(reader, type, expected, selection);
      }
    }
  }

  static void assertReads(
      RowFileReader reader, StructType type, List<Row> expected, RoaringBitmap selection) {
    assertSameRows(
        type,
        Batches.rows(type, reader.read(type, selection)),
        selection.stream().mapToObj(expected::get).toList());
  }

  static void assertSameRows(StructType type, List<Row> actual, List<Row> expected) {
    assertThat(actual.size()).as("rows").isEqualTo(expected.size());
    for (int row = 0; row < actual.size(); row++) {
      if (!actual.get(row).equals(expected.get(row))) {
        for (int i = 0; i < type.size(); i++) {
          assertThat(actual.get(row).get(i))
              .as("%s in row %d", type.field(i), row)
              .isEqualTo(expected.get(row).get(i));
        }
      }
    }
  }
}
