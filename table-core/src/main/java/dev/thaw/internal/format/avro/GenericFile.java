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
 * A whole Avro file in memory, as generic records.
 *
 * <p>Avro's deflate codec has no checksum. So the sync marker of a file written here, which may be
 * any 16 bytes, holds one of the whole file. A tool that rewrites the file draws a new marker,
 * where it would copy a checksum in the header and leave it stale.
 */
public final class GenericFile {
  private static final byte[] SIGNATURE = "Thaw-CRC32C:".getBytes(UTF_8);

  private final Container container;

  private GenericFile(Container container) {
    this.container = container;
  }

  public static GenericFile open(String location, byte[] bytes) throws IOException {
    Container container = Container.open(new LoadedFile(location, bytes));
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
   * Strings come as {@code String}, and byte strings and fixed values as {@code ByteBuffer}.
   *
   * @param prefixedFixed whether plain fixed values have a length before them. Iceberg's library
   *     writes partition values so, against its own Avro schema.
   */
  public void forEach(boolean prefixedFixed, Consumer<GenericRecord> action) throws IOException {
    for (FileBytes in = container.blocks(); in.remaining() > 0; ) {
      Block block = container.readBlock(in);
      GenericValues values = new GenericValues(block, prefixedFixed);
      for (int left = block.checkLength(block.rowCount()); left > 0; left--) {
        action.accept(values.record(schema()));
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
      List<Long> offsets = Container.open(new LoadedFile("", bytes)).markerOffsets();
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
