package dev.thaw.internal.format.avro;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.error.CorruptFileException;
import dev.thaw.internal.format.AbsentColumns;
import dev.thaw.internal.format.NameMapping;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.format.RowFileWriter;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.schema.StructType;
import dev.thaw.testing.Batches;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class AvroChecksumsTest {
  private static final StructType TYPE = Warehouse.KEYED.struct();
  private static final List<Row> ROWS =
      LongStream.range(0, 20).mapToObj(id -> Row.of(id, "value " + id * id)).toList();

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "zstd", "snappy"})
  void noFlippedBitChangesARow(String codec, @TempDir Path folder) throws IOException {
    Path file = folder.resolve("f.avro");
    try (RowFileWriter writer =
        AvroWriter.create(
            Storage.local(),
            file.toString(),
            TYPE,
            Map.of("write.avro.compression-codec", codec))) {
      writer.write(Batches.of(TYPE, ROWS));
      writer.finish();
    }
    byte[] bytes = Files.readAllBytes(file);
    assertThat(read(bytes)).isEqualTo(ROWS);

    for (int bit = 0; bit < Byte.SIZE * bytes.length; bit++) {
      byte[] damaged = bytes.clone();
      damaged[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
      try {
        assertThat(read(damaged)).as("bit %d", bit).isEqualTo(ROWS);
      } catch (CorruptFileException e) {
        assertThat(e).hasMessageContaining("f.avro");
      }
    }
  }

  private static List<Row> read(byte[] bytes) {
    try (RowFileReader reader =
        AvroReader.open(
            new LoadedFile("f.avro", bytes),
            NameMapping.NONE,
            new AbsentColumns("f.avro", Map.of()))) {
      reader.expectRows(ROWS.size());
      return Batches.rows(TYPE, reader.read(TYPE, RoaringBitmap.bitmapOfRange(0, ROWS.size())));
    }
  }
}
