package dev.thaw.internal.format.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.io.InputFile;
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
 * The header and blocks of an Avro file. Avro's own reader takes a cut file for a whole one and
 * allocates whatever a damaged length asks, so the framing is read here.
 */
record Container(
    InputFile file,
    Map<String, String> metadata,
    Schema schema,
    BlockCodec codec,
    byte[] sync,
    long firstBlock) {
  private static final int MAX_HEADER_VALUE = 64 << 20;
  private static final int LARGE_BLOCK = 1 << 20;

  static Container open(InputFile file) throws IOException {
    FileBytes in = new FileBytes(file, 0);
    if (!Arrays.equals(in.readNBytes(DataFileConstants.MAGIC.length), DataFileConstants.MAGIC)) {
      throw new IOException("no Avro magic number");
    }
    Map<String, String> metadata = readMetadata(in);
    String schema = metadata.get(DataFileConstants.SCHEMA);
    if (schema == null) {
      throw new IOException("no schema");
    }
    byte[] sync = in.take(DataFileConstants.SYNC_SIZE, DataFileConstants.SYNC_SIZE);
    if (FileChecksums.arePresent(sync)) {
      FileChecksums.verifySchema(schema, sync);
    }
    return new Container(
        file,
        metadata,
        SchemaText.parse(schema),
        BlockCodec.named(
            metadata.getOrDefault(DataFileConstants.CODEC, DataFileConstants.NULL_CODEC),
            file.location()),
        sync,
        in.position());
  }

  private static Map<String, String> readMetadata(FileBytes in) throws IOException {
    Decoder numbers = DecoderFactory.get().directBinaryDecoder(in, null);
    Map<String, String> metadata = new HashMap<>();
    for (long count = numbers.readMapStart(); count > 0; count = numbers.mapNext()) {
      for (long i = 0; i < count; i++) {
        String key = new String(in.take(numbers.readLong(), MAX_HEADER_VALUE), UTF_8);
        metadata.put(key, new String(in.take(numbers.readLong(), MAX_HEADER_VALUE), UTF_8));
      }
    }
    return metadata;
  }

  FileBytes blocks() {
    return new FileBytes(file, firstBlock);
  }

  Block readBlock(FileBytes in) throws IOException {
    Decoder numbers = DecoderFactory.get().directBinaryDecoder(in, null);
    long rowCount = numbers.readLong();
    long size = numbers.readLong();
    if (rowCount < 0 || rowCount > Integer.MAX_VALUE) {
      throw new IOException("a block of " + rowCount + " rows");
    } else if (size > LARGE_BLOCK) {
      // A large size is believed only once the marker is found where it points.
      checkSync(file.read(in.position() + size, sync.length));
    }
    byte[] stored = in.take(size, BlockCodec.MAX_BLOCK_BYTES);
    checkSync(in.take(sync.length, sync.length));
    if (codec == BlockCodec.DEFLATE && FileChecksums.arePresent(sync)) {
      FileChecksums.verifyDeflateBlock(stored);
    }
    return new Block(codec.decompress(stored), (int) rowCount);
  }

  long countRows() throws IOException {
    return countRows(blocks());
  }

  /** The rows in the blocks that are left. */
  long countRows(FileBytes in) throws IOException {
    long rows = 0;
    while (in.remaining() > 0) {
      rows += skipBlock(in);
    }
    return rows;
  }

  /** Where the sync marker stands: after the header, and after each block. */
  List<Long> markerOffsets() throws IOException {
    List<Long> offsets = new ArrayList<>(List.of(firstBlock - sync.length));
    for (FileBytes in = blocks(); in.remaining() > 0; ) {
      skipBlock(in);
      offsets.add(in.position() - sync.length);
    }
    return offsets;
  }

  /** Returns its number of rows. */
  private long skipBlock(FileBytes in) throws IOException {
    Decoder numbers = DecoderFactory.get().directBinaryDecoder(in, null);
    long rows = numbers.readLong();
    in.pass(numbers.readLong());
    checkSync(in.take(sync.length, sync.length));
    return rows;
  }

  private void checkSync(byte[] marker) throws IOException {
    if (!Arrays.equals(marker, sync)) {
      throw new IOException("a block that does not end in the sync marker");
    }
  }
}
