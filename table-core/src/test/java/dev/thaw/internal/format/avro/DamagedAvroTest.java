package dev.thaw.internal.format.avro;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.CorruptFileException;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.format.AbsentColumns;
import dev.thaw.internal.format.NameMapping;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.io.InputFile;
import dev.thaw.row.Row;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import dev.thaw.testing.Batches;
import dev.thaw.testing.RandomRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

@Timeout(60)
class DamagedAvroTest {
  private static final String LOCATION = "damaged.avro";
  private static final int ROWS = 12;
  private final StructType type = RandomRows.allTypesV3().struct();
  private final List<Row> rows = new RandomRows(1).rows(type, ROWS);
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "zstd", "snappy", "none"})
  void aFileCutAnywhereIsCorrupt(String codec) throws IOException {
    StructType small = Types.struct(type.field(0), type.field(type.indexOf("opt_list")));
    byte[] bytes = fileOf(small, new RandomRows(1).rows(small, ROWS), codec);
    for (int length = 0; length < bytes.length; length++) {
      byte[] cut = Arrays.copyOf(bytes, length);
      assertThatThrownBy(() -> read(cut, small, RoaringBitmap.bitmapOfRange(0, ROWS)))
          .isInstanceOf(CorruptFileException.class)
          .hasMessageContaining(LOCATION);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "zstd", "snappy", "none"})
  void changedBytesFailByNameOrLeaveEveryRow(String codec) throws IOException {
    byte[] bytes = fileOf(type, rows, codec);
    int firstBlock = (int) AvroContainer.open(new MemoryFile(bytes)).firstBlock();
    boolean checksummed = codec.equals("zstd") || codec.equals("snappy");
    Random random = new Random(codec.hashCode());
    for (int round = 0; round < 400; round++) {
      byte[] changed = bytes.clone();
      int at = random.nextInt(round % 4 == 0 ? 0 : firstBlock, bytes.length);
      // A run of 0xFF makes a huge number of whatever it hits.
      Arrays.fill(changed, at, Math.min(bytes.length, at + random.nextInt(5)), (byte) 0xFF);
      changed[at] ^= (byte) random.nextInt(256);
      try {
        List<Batch> batches = read(changed, type, RoaringBitmap.bitmapOfRange(0, ROWS));
        assertThat(batches.stream().mapToInt(Batch::size).sum()).isEqualTo(ROWS);
        if (checksummed && at >= firstBlock) {
          assertThat(Batches.rows(type, batches.get(0))).isEqualTo(rows);
        }
      } catch (CorruptFileException e) {
        assertThat(e).hasMessageContaining(LOCATION);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {-2, 2})
  void aWrongCountInASkippedBlockCannotShiftPositions(int change) throws IOException {
    byte[] bytes = fileOf(type, rows, "snappy");
    bytes[(int) AvroContainer.open(new MemoryFile(bytes)).firstBlock()] += (byte) change;
    assertThatThrownBy(() -> read(bytes, type, RoaringBitmap.bitmapOf(ROWS - 3)))
        .isInstanceOf(CorruptFileException.class);
  }

  private byte[] fileOf(StructType columns, List<Row> content, String codec) throws IOException {
    AvroFiles.write(folder.resolve(LOCATION), columns, content, codec);
    return Files.readAllBytes(folder.resolve(LOCATION));
  }

  private static List<Batch> read(byte[] bytes, StructType columns, RoaringBitmap positions) {
    MemoryFile file = new MemoryFile(bytes);
    List<Batch> batches = new ArrayList<>();
    try (RowFileReader reader =
            AvroReader.open(file, NameMapping.NONE, new AbsentColumns(LOCATION, Map.of()));
        Cursor<Batch> cursor = reader.read(columns, positions)) {
      Stream.generate(cursor::next).takeWhile(Objects::nonNull).forEach(batches::add);
    } finally {
      assertThat(file.closed).isTrue();
    }
    return batches;
  }

  private static final class MemoryFile implements InputFile {
    private final byte[] bytes;
    private boolean closed;

    MemoryFile(byte[] bytes) {
      this.bytes = bytes;
    }

    @Override
    public String location() {
      return LOCATION;
    }

    @Override
    public long length() {
      return bytes.length;
    }

    @Override
    public void read(long position, byte[] target, int offset, int length) {
      System.arraycopy(bytes, (int) position, target, offset, length);
    }

    @Override
    public void close() {
      closed = true;
    }
  }
}
