package dev.thaw.internal.format.puffin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.error.CorruptFileException;
import dev.thaw.error.StorageException;
import dev.thaw.internal.base.json.Json;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.roaringbitmap.RoaringBitmap;

/** Deletion vectors in Puffin files. */
public final class DeletionVectors {
  private static final byte[] MAGIC = {'P', 'F', 'A', '1'};
  private static final String REFERENCED_DATA_FILE = "referenced-data-file";
  private static final int ROW_POSITION_FIELD_ID = Integer.MAX_VALUE - 2;

  /** A finished file, with its blobs by data file. */
  public record Written(long fileSize, Map<String, Blob> blobs) {}

  /** The location of one vector in the file, and how many rows it deletes. */
  public record Blob(long offset, long size, long cardinality) {}

  private DeletionVectors() {}

  /** Reads the vector that a manifest entry points at. The file stays open. */
  public static RoaringBitmap read(InputFile file, long offset, long size) {
    if (size < 0 || size > Integer.MAX_VALUE - 8) {
      throw new CorruptFileException(
          file.location(), "a deletion vector cannot have " + size + " bytes");
    }
    return new VectorBlob(file.location(), offset).decode(file.read(offset, (int) size));
  }

  /** The data files that the footer names, also for vectors that no snapshot uses. */
  public static Set<String> dataFilesOf(InputFile file) {
    int tailBytes = 2 * Integer.BYTES + MAGIC.length;
    long end = file.length() - tailBytes;
    ByteBuffer tail =
        ByteBuffer.wrap(file.read(Math.max(0, end), tailBytes)).order(ByteOrder.LITTLE_ENDIAN);
    int length = tail.getInt();
    int flags = tail.getInt();
    if (!tail.equals(ByteBuffer.wrap(MAGIC)) || length < 0 || length > end || flags != 0) {
      throw new CorruptFileException(file.location(), "it lacks an uncompressed Puffin footer");
    }
    try {
      return Json.parse(new String(file.read(end - length, length), UTF_8))
          .path("blobs")
          .valueStream()
          .map(blob -> Json.text(blob.path("properties"), REFERENCED_DATA_FILE))
          .collect(Collectors.toSet());
    } catch (IllegalArgumentException e) {
      throw new CorruptFileException(file.location(), "it holds other blobs than vectors", e);
    }
  }

  /** Writes one file with a vector for each data file. The bitmaps are not modified. */
  public static Written write(
      Storage storage, String location, Map<String, RoaringBitmap> positionsByDataFile) {
    Map<String, Blob> blobs = new LinkedHashMap<>();
    long offset = MAGIC.length;
    try (OutputStream out = new BufferedOutputStream(storage.create(location))) {
      out.write(MAGIC);
      for (Map.Entry<String, RoaringBitmap> entry : positionsByDataFile.entrySet()) {
        byte[] bytes = new VectorBlob(location, offset).encode(entry.getValue());
        out.write(bytes);
        blobs.put(
            entry.getKey(), new Blob(offset, bytes.length, entry.getValue().getLongCardinality()));
        offset += bytes.length;
      }
      byte[] footer = footer(blobs);
      out.write(footer);
      return new Written(offset + footer.length, Collections.unmodifiableMap(blobs));
    } catch (IOException e) {
      throw new StorageException("write", location, e);
    }
  }

  private static byte[] footer(Map<String, Blob> blobs) throws IOException {
    ObjectNode metadata = Json.object();
    ArrayNode entries = metadata.putArray("blobs");
    blobs.forEach((dataFile, blob) -> describe(entries.addObject(), dataFile, blob));
    metadata.putObject("properties").put("created-by", "Thaw");
    byte[] payload = Json.MAPPER.writeValueAsBytes(metadata);
    int noFlags = 0;
    return ByteBuffer.allocate(payload.length + 2 * MAGIC.length + 2 * Integer.BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(MAGIC)
        .put(payload)
        .putInt(payload.length)
        .putInt(noFlags)
        .put(MAGIC)
        .array();
  }

  private static void describe(ObjectNode entry, String dataFile, Blob blob) {
    entry.put("type", "deletion-vector-v1").putArray("fields").add(ROW_POSITION_FIELD_ID);
    entry
        .put("snapshot-id", -1)
        .put("sequence-number", -1)
        .put("offset", blob.offset())
        .put("length", blob.size())
        .putObject("properties")
        .put(REFERENCED_DATA_FILE, dataFile)
        .put("cardinality", Long.toString(blob.cardinality()));
  }
}
