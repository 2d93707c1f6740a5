package dev.thaw.internal.format.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.error.CorruptFileException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * A whole Avro file in memory, as generic records. Manifests are read and written this way.
 *
 * <p>Avro's deflate codec has no checksum, so Thaw stores one for the whole file in the sync
 * marker, which may be any 16 bytes. A tool that rewrites the file generates a new marker, whereas
 * it would copy a checksum in the header and leave it stale.
 */
public final class GenericFile {
  private static final byte[] SIGNATURE = "Thaw-CRC32C:".getBytes(UTF_8);

  private final AvroContainer container;

  private GenericFile(AvroContainer container) {
    this.container = container;
  }

  public static GenericFile open(String location, byte[] bytes) throws IOException {
    AvroContainer container = AvroContainer.open(new LoadedFile(location, bytes));
    byte[] sync = container.sync();
    if (Arrays.equals(sync, 0, SIGNATURE.length, SIGNATURE, 0, SIGNATURE.length)
        && !Arrays.equals(sync, markerOf(bytes, container.markerOffsets()))) {
      throw new CorruptFileException(location, "it fails its checksum");
    }
    return new GenericFile(container);
  }

  public Schema schema() {
    return container.schema();
  }

  public @Nullable String header(String key) {
    return container.metadata().get(key);
  }

  /**
   * Strings are {@code String}s, and bytes and fixed values are {@code ByteBuffer}s. Arrays of
   * column statistics are {@link IdMap}s.
   *
   * @param prefixedFixed whether plain fixed values are preceded by a length. Iceberg's library
   *     writes partition values that way, although its Avro schema says otherwise.
   */
  public void forEach(boolean prefixedFixed, Consumer<GenericRecord> action) throws IOException {
    GenericValues.Shape shape = GenericValues.Shape.of(schema());
    for (SequentialInput in = container.blocks(); in.remaining() > 0; ) {
      Block block = container.readBlock(in);
      GenericValues values = new GenericValues(block, prefixedFixed, new IdMap.Decoder(block));
      for (int left = block.checkLength(block.rowCount()); left > 0; left--) {
        action.accept(values.record(shape));
      }
      if (block.remaining() > 0) {
        throw new IOException("a block with more than its rows");
      }
    }
  }

  public static byte[] write(
      Schema schema, Map<String, String> header, Stream<GenericRecord> records) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      try (DataFileWriter<GenericRecord> writer =
          new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
        header.forEach(writer::setMeta);
        writer
            .setCodec(CodecFactory.deflateCodec(CodecFactory.DEFAULT_DEFLATE_LEVEL))
            .create(schema, out, new byte[DataFileConstants.SYNC_SIZE]);
        for (Iterator<GenericRecord> next = records.iterator(); next.hasNext(); ) {
          writer.append(next.next());
        }
      }
      byte[] bytes = out.toByteArray();
      List<Long> offsets = AvroContainer.open(new LoadedFile("", bytes)).markerOffsets();
      byte[] marker = markerOf(bytes, offsets);
      offsets.forEach(at -> System.arraycopy(marker, 0, bytes, at.intValue(), marker.length));
      return bytes;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The checksum covers everything but the markers themselves. */
  private static byte[] markerOf(byte[] bytes, List<Long> markerOffsets) {
    CRC32C checksum = new CRC32C();
    int start = 0;
    for (long offset : markerOffsets) {
      checksum.update(bytes, start, (int) offset - start);
      start = (int) offset + DataFileConstants.SYNC_SIZE;
    }
    return ByteBuffer.allocate(DataFileConstants.SYNC_SIZE)
        .put(SIGNATURE)
        .putInt((int) checksum.getValue())
        .array();
  }
}
