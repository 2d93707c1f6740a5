package dev.thaw.internal.snapshot.metadata;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.thaw.internal.base.json.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.zip.GZIPOutputStream;

/** Writes table metadata as JSON. */
public final class MetadataWriter {
  private static final ObjectMapper MAPPER =
      Json.MAPPER.copy().disable(SerializationFeature.FLUSH_AFTER_WRITE_VALUE);

  private MetadataWriter() {}

  public static byte[] writeGzipped(TableMetadata metadata) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(write(metadata));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static byte[] write(TableMetadata metadata) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(likelySize(metadata.history()));
    try (JsonGenerator json = MAPPER.createGenerator(bytes)) {
      json.writeStartObject();
      json.writeNumberField("format-version", metadata.formatVersion());
      if (metadata.uuid() != null) {
        json.writeStringField("table-uuid", metadata.uuid());
      }
      json.writeStringField("location", metadata.location());
      if (metadata.formatVersion() == 1) {
        json.writeObjectField("schema", SchemaJson.write(metadata.schema()));
        json.writeObjectField("partition-spec", SpecJson.writeFields(metadata.layout().spec()));
      } else {
        json.writeNumberField("last-sequence-number", metadata.lastSequenceNumber());
      }
      json.writeNumberField("last-updated-ms", metadata.lastUpdatedMillis());
      if (metadata.formatVersion() >= 3) {
        json.writeNumberField("next-row-id", metadata.nextRowId());
      }
      for (Map.Entry<String, JsonNode> field : metadata.layout().json().properties()) {
        json.writeObjectField(field.getKey(), field.getValue());
      }
      json.writeObjectField("properties", metadata.properties().values());
      writeHistory(json, bytes, metadata);
      json.writeArrayFieldStart("metadata-log");
      for (TableMetadata.PreviousFile file : metadata.previousFiles()) {
        json.writeStartObject();
        json.writeNumberField("timestamp-ms", file.timestampMillis());
        json.writeStringField("metadata-file", file.location());
        json.writeEndObject();
      }
      json.writeEndArray();
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static int likelySize(History history) {
    long size = 16_384 + 128L * history.refs().size() + 72L * history.log().size();
    for (StoredSnapshot snapshot : history.snapshots().values()) {
      size += snapshot.encoded().length + 1;
    }
    return (int) Math.min(size, 1 << 30);
  }

  private static void writeHistory(JsonGenerator json, OutputStream out, TableMetadata metadata)
      throws IOException {
    History history = metadata.history();
    StoredSnapshot current = history.current();
    if (current != null || metadata.formatVersion() < 3) {
      // Older readers need the field, with -1 for none.
      json.writeNumberField("current-snapshot-id", current == null ? -1 : current.id());
    }
    json.writeObjectFieldStart("refs");
    for (Map.Entry<String, StoredRef> ref : history.refs().entrySet()) {
      json.writeObjectField(ref.getKey(), ref.getValue().json());
    }
    json.writeEndObject();
    json.writeArrayFieldStart("snapshots");
    // Snapshots are encoded already, so they bypass the generator, which sees an empty array.
    json.flush();
    boolean first = true;
    for (StoredSnapshot snapshot : history.snapshots().values()) {
      if (!first) {
        out.write(',');
      }
      out.write(snapshot.encoded());
      first = false;
    }
    json.writeEndArray();
    json.writeArrayFieldStart("snapshot-log");
    for (History.LogEntry entry : history.log()) {
      json.writeStartObject();
      json.writeNumberField("timestamp-ms", entry.timestampMillis());
      json.writeNumberField("snapshot-id", entry.snapshotId());
      json.writeEndObject();
    }
    json.writeEndArray();
  }
}
