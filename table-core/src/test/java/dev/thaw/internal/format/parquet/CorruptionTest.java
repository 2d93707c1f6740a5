package dev.thaw.internal.format.parquet;

import static dev.thaw.internal.format.parquet.ParquetFiles.properties;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.thaw.error.CorruptFileException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import dev.thaw.testing.Batches;
import dev.thaw.testing.RandomRows;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.parquet.format.AesGcmV1;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.EncryptionAlgorithm;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

/** Damaged files fail by name, soon and cheaply. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CorruptionTest {
  private static final StructType TYPE =
      Schema.builder()
          .required("id", Types.LONG)
          .optional("flag", Types.BOOLEAN)
          .optional("text", Types.STRING)
          .optional("amount", Types.decimal(20, 2))
          .optional(
              "nested",
              Types.list(Types.struct(Field.optional("m", Types.map(Types.INT, Types.DOUBLE)))))
          .build()
          .struct();
  private static final List<Row> DISTINCT = new RandomRows(6).rows(TYPE, 40);
  private static final List<Row> ROWS =
      ParquetFiles.rows(120, i -> DISTINCT.get(i < 80 ? i % 5 : i - 80));
  private static final RoaringBitmap SOME = RoaringBitmap.bitmapOf(3, 50, 51, 119);

  @TempDir Path folder;

  private Path file(String codec) {
    Path file = folder.resolve("f");
    ParquetFiles.write(
        file, TYPE, ROWS, properties("compression-codec", codec, "page-row-limit", 40));
    return file;
  }

  private static List<Row> read(byte[] bytes, RoaringBitmap rows) {
    WatchedFile file = new WatchedFile(bytes);
    try (RowFileReader reader = ParquetFiles.open(file)) {
      reader.prune(
          rows.clone(),
          ranges -> TYPE.fields().stream().allMatch(field -> ranges.apply(field) != null));
      return Batches.rows(TYPE, reader.read(TYPE, rows));
    } finally {
      assertThat(file.isClosed()).isTrue();
    }
  }

  private static void assertCorrupt(byte[] bytes) {
    assertThatThrownBy(() -> read(bytes, ParquetFiles.all(ROWS.size())))
        .isInstanceOf(CorruptFileException.class)
        .hasMessageContaining(WatchedFile.LOCATION);
  }

  /**
   * The offsets of the page bodies, and the file with the checksums' field renumbered out of sight.
   */
  private record Pages(List<Integer> bodyBytes, byte[] unchecked) {
    static Pages of(Path file) throws IOException {
      byte[] bytes = Files.readAllBytes(file);
      long end =
          4
              + ExampleFiles.footer(file).getRow_groups().stream()
                  .mapToLong(RowGroup::getTotal_compressed_size)
                  .sum();
      Pages pages = new Pages(new ArrayList<>(), bytes.clone());
      for (int at = 4; at < end; ) {
        ByteArrayInputStream in = new ByteArrayInputStream(bytes, at, bytes.length);
        PageHeader header = Util.readPageHeader(in);
        int body = bytes.length - in.available();
        pages.hideChecksum(at);
        at = body + header.getCompressed_page_size();
        IntStream.range(body, at).forEach(pages.bodyBytes::add);
      }
      return pages;
    }

    /** Thrift skips a field of the wrong type, so the header's fourth int becomes a long. */
    private void hideChecksum(int header) {
      int at = header;
      for (int field = 0; field < 3; field++) {
        do {
          at++;
        } while (unchecked[at] < 0);
        at++;
      }
      assertThat(unchecked[at]++).isEqualTo((byte) 0x15);
    }
  }

  @Test
  void everyTruncationIsCorrupt() throws IOException {
    byte[] bytes = Files.readAllBytes(file("zstd"));
    for (int length = 0; length < bytes.length; length += length < 20 ? 1 : 37) {
      assertCorrupt(Arrays.copyOf(bytes, length));
    }
  }

  @Test
  void checksumsCatchDamageToPages() throws IOException {
    Path file = file("none");
    List<Integer> bodyBytes = Pages.of(file).bodyBytes();
    Random random = new Random(7);
    for (int round = 0; round < 200; round++) {
      byte[] bytes = Files.readAllBytes(file);
      bytes[bodyBytes.get(random.nextInt(bodyBytes.size()))] ^= (byte) (1 << random.nextInt(8));
      assertCorrupt(bytes);
    }
  }

  @Test
  void aFlippedBitInAPageHeaderOrIndexNeverChangesRows() throws IOException {
    Path file = file("none");
    byte[] bytes = Files.readAllBytes(file);
    Set<Integer> bodyBytes = Set.copyOf(Pages.of(file).bodyBytes());
    int[] offsets =
        IntStream.range(4, ExampleFiles.footerStart(bytes))
            .filter(at -> !bodyBytes.contains(at))
            .toArray();
    Random random = new Random(9);
    for (int round = 0; round < 2000; round++) {
      byte[] damaged = bytes.clone();
      damaged[offsets[random.nextInt(offsets.length)]] ^= (byte) (1 << random.nextInt(8));
      RoaringBitmap rows = round % 2 == 0 ? SOME : ParquetFiles.all(ROWS.size());
      try {
        ParquetFiles.assertSameRows(
            TYPE, read(damaged, rows), rows.stream().mapToObj(ROWS::get).toList());
      } catch (CorruptFileException e) {
        assertThat(e).hasMessageContaining(WatchedFile.LOCATION);
      }
    }
  }

  @Test
  void aFlippedBitAnywhereInAFooterIsCorrupt() throws IOException {
    byte[] bytes = Files.readAllBytes(file("zstd"));
    for (int at = ExampleFiles.footerStart(bytes); at < bytes.length - 4; at++) {
      byte[] damaged = bytes.clone();
      damaged[at] ^= (byte) (1 << (at % 8));
      assertCorrupt(damaged);
    }
  }

  @Test
  void aFlippedBitInAnyPageHeaderOrIndexThatIsReadIsCorrupt() throws IOException {
    Path file = file("none");
    byte[] bytes = Files.readAllBytes(file);
    Set<Integer> bodyBytes = Set.copyOf(Pages.of(file).bodyBytes());
    ColumnChunk id = ExampleFiles.footer(file).getRow_groups().get(0).getColumns().get(0);
    IntStream headers =
        IntStream.range(4, (int) id.getColumn_index_offset()).filter(at -> !bodyBytes.contains(at));
    IntStream indexes =
        IntStream.concat(
            IntStream.range(0, id.getColumn_index_length())
                .map(i -> i + (int) id.getColumn_index_offset()),
            IntStream.range(0, id.getOffset_index_length())
                .map(i -> i + (int) id.getOffset_index_offset()));
    for (int at : IntStream.concat(headers, indexes).toArray()) {
      byte[] damaged = bytes.clone();
      damaged[at] ^= (byte) (1 << (at % 8));
      assertCorrupt(damaged);
    }
  }

  @ParameterizedTest
  @CsvSource({"none, v1", "zstd, v1", "snappy, v1", "gzip, v1", "lz4, v1", "uncompressed, v2"})
  void mutationsWithoutChecksumsFailOnlyByName(String codec, String version) throws IOException {
    Path file = version.equals("v1") ? file(codec) : folder.resolve("v2");
    if (version.equals("v2")) {
      IcebergFiles.write(
          file,
          TYPE,
          ROWS,
          properties(
              "compression-codec",
              codec,
              "page-version",
              version,
              "page-row-limit",
              40,
              "dict-size-bytes",
              60));
    }
    ExampleFiles.hideChecksums(file);
    byte[] original = Pages.of(file).unchecked();
    assertThat(read(original, ParquetFiles.all(ROWS.size()))).isEqualTo(ROWS);
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Random random = new Random(8);

    for (int round = 0; round < 700; round++) {
      byte[] bytes = original.clone();
      int at = random.nextInt(bytes.length);
      for (int end = Math.min(bytes.length, at + 1 + random.nextInt(4)); at < end; at++) {
        bytes[at] = (byte) (round % 3 == 0 ? 0xFF : random.nextInt());
      }
      RoaringBitmap rows = round % 2 == 0 ? SOME : ParquetFiles.all(ROWS.size());
      long allocated = threads.getCurrentThreadAllocatedBytes();
      try {
        assertThat(read(bytes, rows)).hasSize(rows.getCardinality());
      } catch (CorruptFileException | UnsupportedFeatureException e) {
        assertThat(e).hasMessageContaining(WatchedFile.LOCATION);
      }
      assertThat(threads.getCurrentThreadAllocatedBytes() - allocated)
          .as("round %d", round)
          .isLessThan(16 << 20);
    }
  }

  @Test
  void aPositionBeyondTheEndIsCorrupt() throws IOException {
    byte[] bytes = Files.readAllBytes(file("zstd"));
    for (int position : new int[] {ROWS.size(), -1}) {
      assertThatThrownBy(() -> read(bytes, RoaringBitmap.bitmapOf(0, position)))
          .isInstanceOf(CorruptFileException.class)
          .hasMessageContaining("120 rows");
    }
  }

  @Test
  void countsThatDisagreeAreCorrupt() throws IOException {
    Path file = file("zstd");
    ExampleFiles.editChunks(
        file,
        chunk -> chunk.getMeta_data().setNum_values(chunk.getMeta_data().getNum_values() + 1));
    assertCorrupt(Files.readAllBytes(file));
  }

  @Test
  void refusesEncryptedFiles() throws IOException {
    Path file = file("zstd");
    byte[] encryptedFooter = Files.readAllBytes(file);
    encryptedFooter[encryptedFooter.length - 1] = 'E';
    ExampleFiles.editFooter(
        file,
        footer -> footer.setEncryption_algorithm(EncryptionAlgorithm.AES_GCM_V1(new AesGcmV1())));

    for (byte[] bytes : List.of(encryptedFooter, Files.readAllBytes(file))) {
      assertThatThrownBy(() -> read(bytes, SOME))
          .isInstanceOf(UnsupportedFeatureException.class)
          .hasMessageContainingAll(WatchedFile.LOCATION, "encrypted");
    }
  }
}
