package dev.thaw.internal.format.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.ThawException;
import dev.thaw.io.InputFile;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;

/**
 * The header and blocks of an Avro file. Avro's own reader is not used: it does not notice a
 * truncated file, and allocates whatever a corrupt length asks for.
 */
record AvroContainer(
    InputFile file,
    Map<String, String> metadata,
    Schema schema,
    BlockCodec codec,
    byte[] sync,
    long firstBlock) {
  private static final int MAX_HEADER_VALUE = 64 << 20;
  private static final int LARGE_BLOCK = 1 << 20;

  static AvroContainer open(InputFile file) throws IOException {
    SequentialInput in = new SequentialInput(file, 0);
    if (!Arrays.equals(in.readNBytes(DataFileConstants.MAGIC.length), DataFileConstants.MAGIC)) {
      throw new IOException("no Avro magic number");
    }
    Map<String, String> metadata = readMetadata(in);
    String schema = metadata.get(DataFileConstants.SCHEMA);
    if (schema == null) {
      throw new IOException("no schema");
    }
    byte[] sync = in.take(DataFileConstants.SYNC_SIZE, DataFileConstants.SYNC_SIZE);
    if (AvroChecksums.arePresent(sync)) {
      AvroChecksums.verifySchema(schema, sync);
    }
    return new AvroContainer(
        file,
        metadata,
        SchemaCache.parse(schema),
        BlockCodec.named(
            metadata.getOrDefault(DataFileConstants.CODEC, DataFileConstants.NULL_CODEC),
            file.location()),
        sync,
        in.position());
  }

  private static Map<String, String> readMetadata(SequentialInput in) throws IOException {
    Decoder runs = DecoderFactory.get().directBinaryDecoder(in, null);
    Map<String, String> metadata = new HashMap<>();
    for (long count = runs.readMapStart(); count > 0; count = runs.mapNext()) {
      for (long i = 0; i < count; i++) {
        String key = new String(in.take(in.readLong(), MAX_HEADER_VALUE), UTF_8);
        metadata.put(key, new String(in.take(in.readLong(), MAX_HEADER_VALUE), UTF_8));
      }
    }
    return metadata;
  }

  SequentialInput blocks() {
    return new SequentialInput(file, firstBlock);
  }

  Block readBlock(SequentialInput in) throws IOException {
    long rowCount = in.readLong();
    long size = in.readLong();
    if (rowCount < 0 || rowCount > Integer.MAX_VALUE) {
      throw new IOException("a block of " + rowCount + " rows");
    } else if (size > LARGE_BLOCK) {
      // Before allocating a large block, check that the sync marker follows it.
      checkSync(file.read(in.position() + size, sync.length));
    }
    byte[] stored = in.take(size, BlockCodec.MAX_BLOCK_BYTES);
    checkSync(in.take(sync.length, sync.length));
    if (codec == BlockCodec.DEFLATE && AvroChecksums.arePresent(sync)) {
      AvroChecksums.verifyDeflateBlock(stored);
    }
    return new Block(codec.decompress(stored), (int) rowCount);
  }

  /** Counts the rows in the remaining blocks. */
  long countRows(SequentialInput in) throws IOException {
    long rows = 0;
    while (in.remaining() > 0) {
      rows += skipBlock(in);
    }
    return rows;
  }

  /** The offsets of the sync markers, which follow the header and each block. */
  List<Long> markerOffsets() throws IOException {
    List<Long> offsets = new ArrayList<>(List.of(firstBlock - sync.length));
    for (SequentialInput in = blocks(); in.remaining() > 0; ) {
      skipBlock(in);
      offsets.add(in.position() - sync.length);
    }
    return offsets;
  }

  /** Returns the block's row count. */
  private long skipBlock(SequentialInput in) throws IOException {
    long rows = in.readLong();
    in.skipBytes(in.readLong());
    checkSync(in.take(sync.length, sync.length));
    return rows;
  }

  private void checkSync(byte[] marker) throws IOException {
    if (!Arrays.equals(marker, sync)) {
      throw new IOException("a block that does not end in the sync marker");
    }
  }

  /** Storage failures are already {@link ThawException}s, so any other means bad content. */
  static ThawException explain(InputFile file, Exception failure) {
    if (failure instanceof ThawException explained) {
      return explained;
    }
    String problem =
        failure instanceof EOFException
            ? "its Avro data is cut short"
            : failure instanceof ArithmeticException
                ? "it holds a date or time beyond the range of its column"
                : "it is not valid Avro (" + failure.getMessage() + ")";
    return new CorruptFileException(file.location(), problem, failure);
  }
}
