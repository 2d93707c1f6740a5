package dev.thaw.internal.format.parquet;

import static dev.thaw.internal.format.parquet.ParquetFiles.properties;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.format.RowFileWriter;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import dev.thaw.testing.Batches;
import dev.thaw.testing.RandomRows;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.parquet.format.FileMetaData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/** Pruning by statistics, and how much is read and held. */
class SkippingTest {
  private static final StructType TYPE =
      Schema.builder().required("id", Types.LONG).optional("text", Types.STRING).build().struct();
  private static final Field ID = TYPE.field(0);
  private static final Field TEXT = TYPE.field(1);

  @TempDir Path folder;

  private static RoaringBitmap prune(Path file, int count, Field field, Object scalar) {
    RoaringBitmap rows = ParquetFiles.all(count);
    try (RowFileReader reader = ParquetFiles.open(file)) {
      reader.prune(rows, ranges -> ranges.apply(field).overlaps(ValueRange.only(scalar)));
    }
    return rows;
  }

  private Path sorted() {
    Path file = folder.resolve("sorted");
    try (RowFileWriter writer =
        ParquetFiles.create(file, TYPE, properties("page-row-limit", 100))) {
      List<Row> rows =
          ParquetFiles.rows(1000, i -> Row.of((long) i, i / 100 == 7 ? null : "t" + (1000 + i)));
      writer.write(Batches.of(TYPE, rows.subList(0, 500)));
      writer.flush();
      writer.write(Batches.of(TYPE, rows.subList(500, 1000)));
      writer.finish();
    }
    return file;
  }

  @Test
  void prunesToPagesOrElseToRowGroups() throws IOException {
    Path file = sorted();

    assertThat(prune(file, 1000, ID, 650L)).isEqualTo(RoaringBitmap.bitmapOfRange(600, 700));
    assertThat(prune(file, 1000, TEXT, Bytes.utf8("t1099")))
        .isEqualTo(RoaringBitmap.bitmapOfRange(0, 100));
    assertThat(prune(file, 1000, TEXT, null)).isEqualTo(RoaringBitmap.bitmapOfRange(700, 800));
    assertThat(prune(file, 1000, ID.withId(77), 1L).getCardinality()).isEqualTo(1000);
    assertThat(prune(file, 1001, ID, -1L))
        .as("a position beyond the end stays, for the read to refuse")
        .containsExactly(1000);
    ExampleFiles.dropPageIndexes(file);
    assertThat(prune(file, 1000, ID, 650L)).isEqualTo(RoaringBitmap.bitmapOfRange(500, 1000));
  }

  @Test
  void distrustsBoundsOfUnknownOrder() throws IOException {
    Path file = sorted();
    ExampleFiles.editFooter(file, FileMetaData::unsetColumn_orders);

    assertThat(prune(file, 1000, TEXT, Bytes.utf8("z")).getCardinality()).isEqualTo(900);
    assertThat(prune(file, 1000, ID, 650L).getCardinality()).isEqualTo(100);
    ExampleFiles.editFooter(file, footer -> footer.setCreated_by("parquet-cpp version 1.5.1"));
    assertThat(prune(file, 1000, ID, 650L).getCardinality()).isEqualTo(1000);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void neverPrunesAMatchingRow(boolean byThaw) throws IOException {
    StructType type = RandomRows.allTypesV3().struct();
    List<Row> rows = new RandomRows(4).rows(type, 300);
    Path file = folder.resolve("f");
    Map<String, String> properties =
        properties(
            "page-row-limit",
            7,
            "page-size-bytes",
            64,
            "row-group-size-bytes",
            40_000,
            "row-group-check-min-record-count",
            1);
    if (byThaw) {
      ParquetFiles.write(file, type, rows, properties);
    } else {
      IcebergFiles.write(file, type, rows, properties);
    }
    Batch batch = Batches.of(type, rows);
    List<Leaf> leaves =
        IntStream.range(0, 100)
            .mapToObj(id -> Leaf.find(type, id))
            .filter(leaf -> leaf != null && !leaf.type().isNested())
            .toList();
    Random random = new Random(4);
    long kept = 0;

    try (RowFileReader reader = ParquetFiles.open(file)) {
      for (int round = 0; round < 1500; round++) {
        int row = random.nextInt(rows.size());
        List<Leaf> tested = random.ints(2, 0, leaves.size()).mapToObj(leaves::get).toList();
        RoaringBitmap candidates = ParquetFiles.all(rows.size());
        reader.prune(
            candidates,
            ranges ->
                tested.stream()
                    .allMatch(
                        leaf ->
                            ranges
                                .apply(leaf.field())
                                .overlaps(
                                    ValueRange.only(
                                        Scalars.get(leaf.type(), leaf.in(batch), row)))));
        assertThat(candidates.contains(row)).as("row %d by %s", row, tested).isTrue();
        kept += candidates.getCardinality();
      }
    }
    assertThat(kept).isLessThan(1500L * rows.size() * 9 / 10);
  }

  @Test
  void fetchesOnlyWantedPagesAndNeverAWholeChunk() throws IOException {
    Path file = folder.resolve("f");
    List<Row> rows = ParquetFiles.rows(20_000, i -> Row.of((long) i, i + "x".repeat(300)));
    ParquetFiles.write(
        file, TYPE, rows, properties("compression-codec", "none", "page-row-limit", 100));
    WatchedFile watched = new WatchedFile(Files.readAllBytes(file));

    try (RowFileReader reader = ParquetFiles.open(watched)) {
      ParquetFiles.assertReads(reader, TYPE, rows, RoaringBitmap.bitmapOf(5, 15_000));
      assertThat(watched.bytesRead()).isLessThan(90_000);
      ParquetFiles.assertReads(reader, TYPE, rows, ParquetFiles.all(rows.size()));
      assertThat(watched.bytesRead()).isLessThan(watched.length() + 90_000);
      assertThat(watched.largestRead()).isLessThanOrEqualTo(1 << 20);
    }
    assertThat(watched.isClosed()).isTrue();
  }

  @Test
  void doesNotDecodeUnwantedPagesWithoutAnOffsetIndex() throws IOException {
    Path file = folder.resolve("f");
    List<Row> rows = ParquetFiles.rows(300, i -> Row.of((long) i, "value " + i));
    ParquetFiles.write(
        file, TYPE, rows, properties("compression-codec", "none", "page-row-limit", 100));
    ExampleFiles.dropPageIndexes(file);
    byte[] bytes = Files.readAllBytes(file);
    bytes[new String(bytes, StandardCharsets.ISO_8859_1).indexOf("value 150")]++;

    try (RowFileReader reader = ParquetFiles.open(new WatchedFile(bytes))) {
      ParquetFiles.assertReads(reader, TYPE, rows, RoaringBitmap.bitmapOf(99, 200));
      assertThatThrownBy(
              () -> ParquetFiles.assertReads(reader, TYPE, rows, RoaringBitmap.bitmapOf(100)))
          .hasMessageContainingAll("'text'", "checksum");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStretchOfWideRowsDoesNotOverfillBatches(boolean inDictionary) {
    Path file = folder.resolve("f");
    String wide = "w".repeat(50_000);
    ParquetFiles.write(
        file,
        TYPE,
        ParquetFiles.rows(
            3300, i -> Row.of((long) i, i < 3000 ? "narrow" : inDictionary ? wide : i + wide)),
        Map.of(),
        100);
    List<Integer> sizes = new ArrayList<>();

    try (RowFileReader reader = ParquetFiles.open(file);
        Cursor<Batch> cursor = reader.read(TYPE, ParquetFiles.all(3300))) {
      for (Batch batch = cursor.next(); batch != null; batch = cursor.next()) {
        assertThat(batch.usedBytes()).isLessThan(Batch.MAX_BYTES * 3L / 2);
        sizes.add(batch.size());
      }
    }
    assertThat(sizes).startsWith(Batch.MAX_ROWS).hasSizeLessThan(12);
    assertThat(sizes.stream().mapToInt(size -> size).sum()).isEqualTo(3300);
  }
}
