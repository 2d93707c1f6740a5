package dev.thaw.internal.format.puffin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.data.value.Bytes;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.puffin.BlobMetadata;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class DeletionVectorsTest {
  private final Storage storage = Storage.local();
  @TempDir Path folder;

  private static Map<String, RoaringBitmap> vectors() {
    Random random = new Random(1);
    return Map.of(
        "one", RoaringBitmap.bitmapOf(0),
        "edges \"é\"", RoaringBitmap.bitmapOf(65_535, 65_536, Integer.MAX_VALUE),
        "run", RoaringBitmap.bitmapOfRange(10, 200_000),
        "dense", RoaringBitmap.bitmapOf(random.ints(30_000, 0, 100_000).toArray()),
        "sparse", RoaringBitmap.bitmapOf(random.ints(500, 0, Integer.MAX_VALUE).toArray()));
  }

  @Test
  void icebergReadsWhatWeWrite() throws IOException {
    Map<String, RoaringBitmap> vectors = new HashMap<>(vectors());
    vectors.put("empty", new RoaringBitmap());
    Path path = folder.resolve("dv.puffin");
    DeletionVectors.Written written = DeletionVectors.write(storage, path.toString(), vectors);

    assertThat(written.fileSize()).isEqualTo(Files.size(path));
    Map<String, RoaringBitmap> seen = new HashMap<>();
    try (PuffinReader reader =
        Puffin.read(org.apache.iceberg.Files.localInput(path.toFile())).build()) {
      for (var pair : reader.readAll(reader.fileMetadata().blobs())) {
        BlobMetadata blob = pair.first();
        String dataFile = blob.properties().get("referenced-data-file");
        long cardinality = Long.parseLong(blob.properties().get("cardinality"));
        assertThat(blob.type()).isEqualTo("deletion-vector-v1");
        assertThat(blob.inputFields()).containsExactly(MetadataColumns.ROW_POSITION.fieldId());
        assertThat(List.of(blob.snapshotId(), blob.sequenceNumber())).containsOnly(-1L);
        assertThat(written.blobs().get(dataFile))
            .isEqualTo(new DeletionVectors.Blob(blob.offset(), blob.length(), cardinality));
        DeleteFile entry =
            FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
                .ofPositionDeletes()
                .withFormat(FileFormat.PUFFIN)
                .withPath(path.toString())
                .withFileSizeInBytes(written.fileSize())
                .withReferencedDataFile(dataFile)
                .withContentOffset(blob.offset())
                .withContentSizeInBytes(blob.length())
                .withRecordCount(cardinality)
                .build();
        RoaringBitmap positions = new RoaringBitmap();
        PositionDeleteIndex.deserialize(Bytes.copyOf(pair.second()).array(), entry)
            .forEach(position -> positions.add((int) position));
        seen.put(dataFile, positions);
        assertThat(read(entry).equals(positions)).isTrue();
      }
    }
    assertThat(seen).isEqualTo(vectors);
  }

  @Test
  void weReadWhatIcebergWrites() throws IOException {
    Map<String, long[]> positions = new HashMap<>();
    vectors()
        .forEach((file, vector) -> positions.put(file, vector.stream().asLongStream().toArray()));
    Map<String, RoaringBitmap> seen = new HashMap<>();
    for (DeleteFile entry : writeWithIceberg(positions)) {
      seen.put(entry.referencedDataFile(), read(entry));
    }
    assertThat(seen).isEqualTo(vectors());
  }

  @ParameterizedTest
  @ValueSource(longs = {1L << 31, (1L << 32) + 5})
  void refusesHugePositions(long position) throws IOException {
    DeleteFile entry = writeWithIceberg(Map.of("data", new long[] {1, position})).get(0);
    assertThatThrownBy(() -> read(entry))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContainingAll(entry.location(), "position " + position);
  }

  @Test
  void noticesEveryChangedByteAndWrongRange() throws IOException {
    Path path = folder.resolve("dv.puffin");
    DeletionVectors.Blob blob =
        DeletionVectors.write(
                storage, path.toString(), Map.of("data", RoaringBitmap.bitmapOf(1, 70_000)))
            .blobs()
            .get("data");
    for (long size :
        new long[] {
          -1, 0, 11, blob.size() - 1, blob.size() + 1, 1L << 30, (1L << 32) + blob.size()
        }) {
      assertCorrupt(path, blob.offset(), size);
    }
    byte[] bytes = Files.readAllBytes(path);
    for (int i = (int) blob.offset(); i < blob.offset() + blob.size(); i++) {
      bytes[i] ^= 0x10;
      Files.write(path, bytes);
      assertCorrupt(path, blob.offset(), blob.size());
      bytes[i] ^= 0x10;
    }
  }

  private void assertCorrupt(Path path, long offset, long size) {
    try (InputFile file = storage.open(path.toString())) {
      assertThatThrownBy(() -> DeletionVectors.read(file, offset, size))
          .isInstanceOf(CorruptFileException.class)
          .hasMessageContaining(path.toString());
    }
  }

  private RoaringBitmap read(DeleteFile entry) {
    try (InputFile file = storage.open(entry.location())) {
      return DeletionVectors.read(file, entry.contentOffset(), entry.contentSizeInBytes());
    }
  }

  private List<DeleteFile> writeWithIceberg(Map<String, long[]> positions) throws IOException {
    File file = folder.resolve("iceberg.puffin").toFile();
    BaseDVFileWriter writer =
        new BaseDVFileWriter(() -> org.apache.iceberg.Files.localOutput(file), dataFile -> null);
    try (writer) {
      positions.forEach(
          (dataFile, deleted) ->
              Arrays.stream(deleted)
                  .forEach(
                      position ->
                          writer.delete(dataFile, position, PartitionSpec.unpartitioned(), null)));
    }
    return writer.result().deleteFiles();
  }
}
