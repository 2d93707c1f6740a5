package dev.thaw.internal.snapshot.metadata;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.error.CorruptFileException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.base.json.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** Reads a table metadata file, plain or gzipped. */
public final class MetadataReader {
  /**
   * The fields that {@link MetadataWriter} writes from typed values. The rest pass through {@link
   * Layout}.
   */
  private static final List<String> MANAGED =
      List.of(
          "format-version",
          "table-uuid",
          "location",
          "last-sequence-number",
          "last-updated-ms",
          "next-row-id",
          "properties",
          "current-snapshot-id",
          "refs",
          "snapshots",
          "snapshot-log",
          "metadata-log");

  private static final int MAX_UNZIPPED_BYTES = 1 << 30;
  private static final int USUAL_UNZIPPED_BYTES = 32 << 20;

  private MetadataReader() {}

  public static TableMetadata read(String location, byte[] content) {
    return read(location, content, null);
  }

  /** Reuses the parsed snapshots of an earlier version of the table. */
  public static TableMetadata read(String location, byte[] content, @Nullable TableMetadata known) {
    if (content.length == 0) {
      throw new CorruptFileException(
          location, "it is empty, as an old version is once clean-up has removed it");
    }
    try {
      byte[] text = unzipped(content);
      SnapshotArray array =
          SnapshotArray.find(text, known == null ? History.EMPTY : known.history());
      return array == null
          ? read(Json.parse(text), List.of())
          : read(Json.parse(array.rest()), array.snapshots());
    } catch (JsonProcessingException e) {
      throw new CorruptFileException(location, "it is not valid JSON", e);
    } catch (IOException | IllegalArgumentException | InvalidInputException e) {
      throw new CorruptFileException(location, String.valueOf(e.getMessage()), e);
    }
  }

  /** The table's UUID alone, which is near the start of the file; null if there is none. */
  public static @Nullable String readUuid(String location, byte[] content) {
    try (JsonParser parser = Json.MAPPER.createParser(unzipped(content))) {
      return seek(parser, "table-uuid") ? parser.getValueAsString() : null;
    } catch (IOException e) {
      throw new CorruptFileException(location, "it is not valid JSON", e);
    }
  }

  /** Moves a new parser to the value of a top-level field, and returns whether there is one. */
  static boolean seek(JsonParser parser, String name) throws IOException {
    parser.nextToken();
    for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
      parser.nextToken();
      if (field.equals(name)) {
        return true;
      }
      parser.skipChildren();
    }
    return false;
  }

  private static byte[] unzipped(byte[] content) throws IOException {
    if (content.length < 2 || content[0] != 0x1f || content[1] != (byte) 0x8b) {
      return content;
    }
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(content))) {
      byte[] text = in.readNBytes(USUAL_UNZIPPED_BYTES);
      // A larger file is measured first, so that no memory is allocated for one over the limit.
      long length = text.length + in.skip(MAX_UNZIPPED_BYTES);
      if (length > MAX_UNZIPPED_BYTES) {
        throw new IOException("it unzips to more than 1 GiB");
      } else if (length == text.length) {
        return text;
      }
    }
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(content))) {
      return in.readAllBytes();
    }
  }

  private static TableMetadata read(JsonNode json, List<StoredSnapshot> parsed) {
    int version = Json.intValue(json, "format-version");
    if (version < 1 || version > TableMetadata.NEWEST_FORMAT_VERSION) {
      throw new UnsupportedFeatureException(
          ("Format version %s is not supported: Thaw reads versions 1 to %s. Use an engine that"
                  + " knows it.")
              .formatted(version, TableMetadata.NEWEST_FORMAT_VERSION));
    }
    ObjectNode rest = Json.object().setAll((ObjectNode) json);
    List<TableMetadata.PreviousFile> previousFiles =
        json.path("metadata-log")
            .valueStream()
            .map(
                entry ->
                    new TableMetadata.PreviousFile(
                        Json.longValue(entry, "timestamp-ms"), Json.text(entry, "metadata-file")))
            .toList();
    return new TableMetadata(
        version,
        Json.optionalText(json, "table-uuid"),
        Json.text(json, "location"),
        version == 1 ? 0 : Json.longValue(json, "last-sequence-number"),
        Json.longValue(json, "last-updated-ms"),
        json.path("next-row-id").asLong(0),
        new Layout(rest.remove(MANAGED)),
        history(json, parsed),
        new TableProperties(Json.textMap(json, "properties")),
        previousFiles);
  }

  private static History history(JsonNode json, List<StoredSnapshot> parsed) {
    Map<Long, StoredSnapshot> snapshots = new LinkedHashMap<>();
    parsed.forEach(snapshot -> snapshots.put(snapshot.id(), snapshot));
    for (JsonNode node : json.path("snapshots")) {
      StoredSnapshot snapshot = StoredSnapshot.read(node);
      snapshots.put(snapshot.id(), snapshot);
    }
    Map<String, StoredRef> refs = new LinkedHashMap<>();
    json.path("refs")
        .properties()
        .forEach(ref -> refs.put(ref.getKey(), StoredRef.read(ref.getValue())));
    Long currentId = Json.optionalLong(json, "current-snapshot-id");
    if (currentId != null
        && currentId != -1
        && refs.computeIfAbsent(History.MAIN, name -> StoredRef.of(currentId, true)).snapshotId()
            != currentId) {
      throw new IllegalArgumentException("'current-snapshot-id' and the branch 'main' disagree");
    }
    List<History.LogEntry> log =
        json.path("snapshot-log")
            .valueStream()
            .map(
                entry ->
                    new History.LogEntry(
                        Json.longValue(entry, "timestamp-ms"),
                        Json.longValue(entry, "snapshot-id")))
            .toList();
    return new History(snapshots, refs, log);
  }
}
